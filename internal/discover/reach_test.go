package discover_test

import (
	"io/fs"
	"path"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestReadersOf(t *testing.T) {
	t.Parallel()
	repo := finderOf(t, repository).Repository(top)
	for file, want := range map[string]string{
		"live/b/main.tf":                  "live/b",
		"live/c/" + lockFile:              "live/c",
		"modules/used/new.tf":             "live/a",
		"modules/used/" + lockFile:        "",
		"modules/used/tests/a.tftest.hcl": "live/a",
		"modules/source/main.tf":          "units/a(unit)",
		"units/terragrunt.hcl":            "units/a(unit)",
		"live/.terraform-version":         "live/a live/b live/c",
		"README.md":                       "",
	} {
		reads := repo.ReadersOf([]string{path.Join(top, file)})
		readers := slices.DeleteFunc(slices.Clone(repo.Entries()), func(e discover.Entry) bool { return !reads(e.Dir) })
		if got := describe(readers); got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	volume := fstest.MapFS{top + "/.github": {Mode: fs.ModeDir}}
	for _, name := range []string{"a/main.tf", "b/main.tf", "c/main.tf", "a/" + lockFile, "z/versions.tf"} {
		volume[path.Join(top, name)] = &fstest.MapFile{}
	}
	for name, target := range map[string]string{
		"b/" + lockFile: "../a/" + lockFile,
		"c/" + lockFile: "../not-yet.hcl",
		"a/versions.tf": "../b/versions.tf",
		"b/versions.tf": "../z/versions.tf",
	} {
		volume[path.Join(top, name)] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte(target)}
	}
	g, err := gather.OpenFS(t.Context(), volume, gathertest.Options())
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()

	for dir, want := range map[string]string{"a": "a/" + lockFile, "b": "a/" + lockFile, "c": "not-yet.hcl"} {
		if got := g.Finder.LockName(path.Join(top, dir)); got != path.Join(top, want) {
			t.Errorf("the lock of %s: got %s, want %s", dir, got, want)
		}
	}
	for dir, want := range map[string]string{"a": "a b", "c": "c"} {
		e, _ := g.Finder.AsRoot(path.Join(top, dir))
		if got := describe(g.Finder.WithLockSharers([]discover.Entry{e})); got != want {
			t.Errorf("the sharers of %s: got %s, want %s", dir, got, want)
		}
	}
	links := g.Finder.Repository(top).LinksTo([]string{top + "/z/versions.tf"})
	if want := []string{top + "/a/versions.tf", top + "/b/versions.tf"}; !slices.Equal(links, want) {
		t.Errorf("got %v, want %v", links, want)
	}
}

func TestPrivateAndPersonalFiles(t *testing.T) {
	t.Parallel()
	f := finderOf(t, files{
		"a/main.tf":       backend,
		"a/override.tf":   "",
		"a/secret.tfvars": "",
		"a/named.tfvars":  "",
		"a/data.json":     "",
		"a/" + lockFile:   "",
		"b/made.tf":       backend,
		".gitignore":      "override.tf\nmade.tf\n*.tfvars\n" + lockFile,
		settings:          `var_files = ["named.tfvars"]`,
	})
	for file, want := range map[string]bool{
		"a/secret.tfvars": true,
		".git/config":     true,
		"../other.tfvars": true,
		"a/data.json":     false,
		"a/override.tf":   false,
	} {
		if got := f.IsPrivate(path.Join(top, file)); got != want {
			t.Errorf("%s: private is %v", file, got)
		}
	}
	want := []string{top + "/a/override.tf", top + "/a/secret.tfvars"}
	if got := f.Repository(top).PersonalFiles(); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSuggestsTofu(t *testing.T) {
	t.Parallel()
	const atTofu = "registry.opentofu.org/acme/net/aws"
	for name, c := range map[string]struct {
		files files
		want  bool
	}{
		"ordinary code":        {files{"main.tf": call("m", "acme/net/aws")}, false},
		"a .tofu file":         {files{"main.tofu": ""}, true},
		"a call":               {files{"main.tf": call("m", atTofu)}, true},
		"a unit's own module":  {files{"terragrunt.hcl": source("./m"), "m/main.tofu": ""}, true},
		"a module that is far": {files{"main.tf": "", "m/main.tofu": ""}, false},
	} {
		f := finderOf(t, c.files)
		if got := f.SuggestsTofu(f.Folder(top)); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestNamedEngine(t *testing.T) {
	t.Setenv("TERRAGRUNT_TFPATH", "")
	unit := files{"terragrunt.hcl": `terraform_binary = "tofu"`}
	for program, want := range map[string]lockfile.Engine{
		"":                     lockfile.OpenTofu,
		"/opt/terraform_1.5.7": lockfile.Terraform,
		"tofu.exe":             lockfile.OpenTofu,
		"terraform-wrapper":    "",
	} {
		t.Setenv("TG_TF_PATH", program)
		if got := finderOf(t, unit).Folder(top).NamedEngine(); got != want {
			t.Errorf("%q: got %q, want %q", program, got, want)
		}
	}
}
