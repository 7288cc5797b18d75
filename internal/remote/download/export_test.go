package download

import (
	"archive/zip"
	"fmt"
	"io"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

// filesIn returns the mode and the content of each file and link in a package.
func filesIn(t *testing.T, archive *zip.Reader) map[string]string {
	files := map[string]string{}
	for _, f := range archive.File {
		data, err := f.Open()
		if err != nil {
			t.Fatal(err)
		}
		if content, _ := io.ReadAll(data); !f.Mode().IsDir() {
			files[f.Name] = fmt.Sprintf("%v %q", f.Mode(), content)
		}
	}
	return files
}

// matchesCheckout demands that the module at a tag has just the files that git clone gives.
func (u *user) matchesCheckout(tag string) map[string]string {
	u.Helper()
	url, dir := "file://"+u.home+"/m.git", u.TempDir()
	u.git(fmt.Sprintf(`git clone -q --recurse-submodules --branch %s %s %s 2>/dev/null`, tag, url, dir))
	want, err := u.fetcher.store.collect("", func(c *content) error { return c.addCheckout(os.DirFS(dir)) })
	if err != nil {
		u.Fatal(err)
	}
	s, _ := source.ParseRemote("git::" + url + "?ref=" + tag)
	got, err := u.fetcher.FetchFor(u.Context(), u.caller, s, "")
	if err != nil {
		u.Fatal(err)
	}
	files := filesIn(u.T, got.Archive)
	if wanted := filesIn(u.T, want.Archive); !maps.Equal(files, wanted) || got.Hash != want.Hash {
		u.Errorf("%s: got\n%v\nwant\n%v", tag, files, wanted)
	}
	return files
}

func newInstaller(t *testing.T, settings string) *user {
	systemtest.NeedLinks(t)
	u := newUser(t)
	u.write(".gitconfig", "[user]\nname = test\nemail = test@example.com\n"+settings)
	u.fetcher = NewFetcher(u.fetcher.session, true)
	t.Cleanup(u.fetcher.Close)
	return u
}

func TestAModuleHasTheFilesOfACheckout(t *testing.T) {
	const filter = "[filter \"shout\"]\nsmudge = tr a-z A-Z\n"
	const smallIsBig = "[core]\nbigFileThreshold = 1\n"
	for _, settings := range []string{"", "[core]\nautocrlf = true\n", "[core]\nsymlinks = false\n", smallIsBig} {
		u := newInstaller(t, filter+settings)
		u.git(`mkdir -p test/deep
			printf '%s\n' 'test export-ignore' '*.md export-ignore' 'subst export-subst' '*.bat eol=crlf' 'id ident' \
				'loud filter=shout' > .gitattributes
			for name in test/deep/a.tf README.md subst run.bat run.sh id loud 'naïve name' $(printf %0200d 0); do
				printf 'one $Format:%%H$ $Id$\ntwo\n' > "$name"
			done
			chmod +x run.sh; ln -s main.tf link.tf; ln -s ../outside escapes
			say v1; git tag v1`)
		if files := u.matchesCheckout("v1"); len(files) != 13 || !strings.Contains(files["loud"], "ONE") {
			t.Errorf("got %v", files)
		}
	}
}

func TestEachCommitHasItsOwnSubmodules(t *testing.T) {
	u := newInstaller(t, "[protocol \"file\"]\nallow = always\n")
	u.git(`for name in inner first second; do
			mkdir ../$name.git; cd ../$name.git; git init -q
			[ $name != first ] || git submodule -q add ../inner.git
			say $name; cd ../m.git
		done
		git submodule -q add --name lib ../first.git vendor/lib; say v1; git tag v1
		git rm -q vendor/lib; rm -rf .git/modules
		git submodule -q add --name lib ../second.git vendor/lib; say v2; git tag v2`)
	if files := u.matchesCheckout("v1"); !strings.Contains(files["vendor/lib/inner/main.tf"], "inner") {
		t.Errorf("got %v", files)
	}
	if files := u.matchesCheckout("v2"); !strings.Contains(files["vendor/lib/main.tf"], "second") {
		t.Errorf("got %v", files)
	}
}

// Git LFS reads its settings from HEAD in this way.
func TestAFilterSeesTheCommitThatItIsRunFor(t *testing.T) {
	u := newInstaller(t, "[filter \"peek\"]\nsmudge = git cat-file blob HEAD:main.tf\n")
	u.git(`echo 'peek filter=peek' > .gitattributes; touch peek; say v1; git tag v1; say v2; git tag v2; say v3`)
	for _, tag := range []string{"v1", "v2"} {
		if files := u.matchesCheckout(tag); !strings.Contains(files["peek"], tag) {
			t.Errorf("got %v", files)
		}
	}
}

func TestAFilterThatFailsIsAGap(t *testing.T) {
	u := newInstaller(t, "")
	u.git(`echo 'main.tf filter=broken' > .gitattributes; say v1`)
	u.write(".gitconfig", "[filter \"broken\"]\nsmudge = false\nrequired = true\n")
	u.gets("gap: external filter", "git::file://"+u.home+"/m.git", "")
}

func TestARepositoryWithNoCommitIsAnEmptyModule(t *testing.T) {
	u := newUser(t)
	u.git(`true`)
	u.gets("", "git::file://"+u.home+"/m.git", "")
}
