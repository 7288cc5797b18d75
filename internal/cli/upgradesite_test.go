package cli

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// newMovingSite has dependencies with room to move.
func newMovingSite(t *testing.T) *site {
	s := newSite(t)
	s.registry = startRegistryOf(t, map[string][]string{
		"acme/cloud": {"1.0.0", "1.2.0", "2.0.0-rc1", "2.0.0", "2.3.1"},
		"acme/keys":  {"1.0.0", "2.0.0"},
		"other/keys": {"1.0.0"},
	})
	s.engine.env = append(s.registry.Env(), "PATH="+pathWithoutEngines())
	s.setenv("LOCKAUDIT_TERRAFORM_RELEASES_URL=" +
		s.registry.Serve("/releases", []byte(`{"versions": {"1.5.7": {}, "1.9.8": {}, "1.10.2": {}}}`)))
	for module, versions := range map[string]map[string]string{
		"acme/net/aws": {
			"1.0.0": "@need acme/cloud ~> 1.0",
			"1.1.0": "@need acme/cloud ~> 1.0",
			"2.0.0": "@need acme/cloud >= 2.0",
			"2.1.0": "@need acme/cloud >= 2.0",
		},
		"acme/picky/aws": {
			"1.0.0": "@need acme/cloud ~> 1.0",
			"2.0.0": `terraform { required_version = ">= 9.0" }`,
			"2.0.1": "@need acme/cloud >= 2.0",
		},
		"acme/old/aws": {"1.0.0": "@need acme/cloud ~> 1.0", "1.1.0": "@need acme/cloud < 2.0"},
		"acme/app/aws": {
			"1.0.0": `@call net "acme/net/aws"; version = "1.0.0"`,
			"2.0.0": "@need acme/keys >= 2.0\n" + `@call net "acme/net/aws"; version = "2.0.0"`,
		},
		"acme/name/null": {"0.1.0": `variable "prefix" { default = "" }`, "0.2.0": `variable "stem" { default = "" }`},
		"acme/aged/null": {
			"1.0.0": `terraform { required_version = "< 1.6" }`, "1.1.0": `terraform { required_version = ">= 1.9" }`,
		},
	} {
		for version, code := range versions {
			s.registry.PublishModule(module, version, map[string]string{"main.tf": expand(s, code, lockfile.Terraform)})
		}
	}
	return s
}

// publishRepository makes git.example.com/net, and returns what replaces @TAG@ by the commit of that tag.
func (s *site) publishRepository() *strings.Replacer {
	s.atHome(".gitconfig",
		fmt.Sprintf("[user]\nname = test\nemail = test@example.com\n[url \"file://%s/\"]\ninsteadOf = "+
			"https://git.example.com/\n", s.registry.Home()))
	s.atHome("one", needBlock("acme/cloud ~> 1.0"))
	s.atHome("two", needBlock("acme/cloud >= 2.0"))
	commits := strings.Fields(s.sh(`git init -qb main ~/net.git; cd ~/net.git
		release() { cp ~/$1 main.tf; git add -A; git commit -qm $2 --allow-empty; git tag $2; git rev-parse HEAD; }
		release one v1.0.0; release one v1.10.0; git tag dns/v1.0.0; git branch v1
		release two v2.0.0; git tag dns/v1.1.0; release two v2.1.0; git tag v3.0.0-rc1; git tag v9; git tag 20260101`))
	return strings.NewReplacer("@v1.0.0@", commits[0], "@v1.10.0@", commits[1], "@v2.0.0@", commits[2], "@v2.1.0@",
		commits[3])
}

// move is a run of upgrade or pin, and all that it must do.
type move struct {
	files  string // as txtar, with the macros of the cases; @root is a backend block
	run    string
	status Status
	edits  []string // triples of a file, some text in it and what that becomes; no other byte of code may change
	locks  []string // each is FOLDER PROVIDER VERSION; no lock file of another folder may change
	says   []string
}

func (m move) check(t *testing.T) {
	t.Parallel()
	s, commits := newMovingSite(t), strings.NewReplacer()
	if strings.Contains(m.files, "git.example.com") {
		commits = s.publishRepository()
	}
	for _, f := range txtar.Parse([]byte(strings.ReplaceAll(commits.Replace(m.files), "@root",
		`terraform {`+"\n"+`backend "local" {}`+"\n}"))).Files {
		if name, target, isLink := strings.Cut(f.Name, " -> "); isLink {
			s.sh(fmt.Sprintf("mkdir -p %s; ln -s %s %s", path.Dir(name), target, name))
		} else {
			s.write(strings.Replace(f.Name, "LOCK", lockfile.Name, 1), string(f.Data))
		}
	}
	want := s.contents()
	for edit := range slices.Chunk(m.edits, 3) {
		from, to := commits.Replace(edit[1]), commits.Replace(edit[2])
		if !strings.Contains(want[edit[0]], from) {
			t.Fatalf("%s has no %q", edit[0], from)
		}
		want[edit[0]] = strings.Replace(want[edit[0]], from, to, 1)
	}
	s.shows(s.expect(m.status, strings.Fields(m.run)...), m.says...)
	got := s.contents()
	for _, lock := range m.locks {
		words := strings.Fields(lock)
		s.locks(words[0], words[1], words[2], platform.Host)
		want[path.Join(words[0], lockfile.Name)] = s.lock(words[0])
	}
	for name := range got {
		if got[name] != want[name] {
			t.Errorf("%s is\n%s\nwant\n%s", name, got[name], want[name])
		}
	}
	s.expect(m.status, strings.Fields(m.run)...)
	if !maps.Equal(s.contents(), got) {
		t.Error("a second run has changed something")
	}
}

func (s *site) lockedFor(provider, version string, platforms ...platform.Platform) string {
	address, _ := lockfile.ParseAddress(provider, s.engine.engine)
	release := registrytest.Release{Provider: provider, Version: version}
	e := lockfile.Entry{Provider: address, Version: versionOf(release)}
	for _, on := range platforms {
		e.Hashes = append(e.Hashes, release.Package(on).H1(), release.Package(on).ZH())
	}
	return string((&lockfile.File{Writer: s.engine.engine, Entries: []lockfile.Entry{e}}).Bytes())
}
