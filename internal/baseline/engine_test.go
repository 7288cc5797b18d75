package baseline

import (
	"fmt"
	"path"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

const (
	workflow = ".github/workflows/ci.yml"
	tofuLock = "provider \"registry.opentofu.org/hashicorp/null\" {\n  version = \"3.2.1\"\n}\n"
)

// installs returns a pipeline that installs one version of an engine.
func installs(engine, version string) string {
	return fmt.Sprintf("steps:\n  - with:\n      %s_version: %s\n", engine, version)
}

func TestARootIsJudgedForTheEngineThatCIRuns(t *testing.T) {
	t.Setenv("PATH", "") // so that no engine is run
	const versionFile, old = ".terraform-version", `engine_version = "1.5.7"`
	root := files{"a/main.tf": backend, "a/" + lockFile: lock("null", "3.2.1")}
	inCI := func(version string) string { return installs("terraform", version) }
	for name, c := range map[string]struct {
		commit, edits files
		want          string
	}{
		"CI and the config file move together": {
			files{settings: old, workflow: inCI("1.5.7")},
			files{settings: `engine_version = "1.9.8"`, workflow: inCI("1.9.8")},
			"terraform 1.9.8",
		},
		"only CI moves": {
			files{settings: old, workflow: inCI("1.5.7")},
			files{workflow: inCI("1.9.8")},
			"terraform 1.9.8 by ci.yml:3, though the config file names 1.5.7",
		},
		"only the version file moves": {
			files{versionFile: "1.5.7", workflow: inCI("1.5.7")},
			files{versionFile: "1.9.8"},
			"terraform 1.5.7 by ci.yml:3, though the version file names 1.9.8",
		},
		"they have always disagreed": {
			files{settings: old, workflow: inCI("1.6.0")},
			files{workflow: inCI("1.9.8")},
			"terraform 1.5.7",
		},
		"only CI names a version": {
			files{workflow: inCI("1.5.7")},
			files{workflow: inCI("1.9.8")},
			"terraform 1.9.8 by ci.yml:3, though ",
		},
		"CI's version cannot be for every root": {
			files{workflow: inCI("1.5.7"), "b/main.tf": backend + `terraform { required_version = ">= 1.8" }`},
			files{workflow: inCI("1.9.8")},
			"terraform 0.0.0",
		},
		"the version file leaves the config file": {
			files{settings: old, versionFile: "1.5.7"},
			files{versionFile: "1.9.8"},
			"terraform 1.9.8 by .terraform-version:1, though the config file names 1.5.7",
		},
		"the config file has always overruled the version file": {
			files{settings: old, versionFile: "1.6.0"},
			files{versionFile: "1.9.8"},
			"terraform 1.5.7",
		},
		"CI switches the engine": {
			files{settings: `engine = "terraform"`, workflow: inCI("1.5.7")},
			files{workflow: installs("tofu", "1.9.0")},
			"tofu 0.0.0 by ci.yml:3, though the config file names Terraform",
		},
		"the version file switches the engine": {
			files{settings: `engine = "terraform"`, versionFile: "1.5.7"},
			files{versionFile: deleted, ".opentofu-version": "1.9.0"},
			"tofu 1.9.0 by .opentofu-version:1, though the config file names Terraform",
		},
	} {
		opts := gathertest.Options()
		opts.EngineVersion = ""
		r := rootAt(t, review(t, edited(root, c.commit), c.edits, opts), "a")
		got := fmt.Sprint(r.Engine.Name, " ", r.Engine.Version)
		if at := r.Engine.PosInCI; at.IsValid() {
			got += fmt.Sprintf(" by %s:%d, though %s", path.Base(at.Filename), at.Line, r.Review.ConfiguredEngine)
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFlagWinsOverCI(t *testing.T) {
	t.Parallel()
	commit := files{"main.tf": backend, workflow: installs("terraform", "1.5.7")}
	b := review(t, commit, files{workflow: installs("terraform", "1.9.8")}, gathertest.Options())
	if got := rootAt(t, b, ".").Engine.Version.String(); got != "1.15.5" {
		t.Errorf("got %s", got)
	}
}

func TestStrayLock(t *testing.T) {
	t.Parallel()
	terraformRoot := files{"a/main.tf": backend, "a/" + lockFile: lock("null", "3.2.1")}
	newRoot := files{"new/main.tf": backend, "new/" + lockFile: tofuLock}
	for name, c := range map[string]struct {
		commit, edits files
		want          bool
	}{
		"all other roots use Terraform": {terraformRoot, nil, true},
		"CI installs only Terraform":    {files{workflow: installs("terraform", "1.9.8")}, nil, true},
		"there is no other root":        {files{}, nil, false},
		"the root is not new":           {edited(terraformRoot, newRoot), nil, false},
		"another root uses OpenTofu":    {edited(terraformRoot, files{"b/" + lockFile: tofuLock}), nil, false},
		"a version file names it":       {terraformRoot, files{"new/.opentofu-version": "1.9.0"}, false},
		"it has a .tofu file":           {terraformRoot, files{"new/more.tofu": ""}, false},
		"CI installs OpenTofu":          {terraformRoot, files{workflow: installs("tofu", "1.9.0")}, false},
	} {
		b := review(t, c.commit, edited(newRoot, c.edits), gathertest.Options())
		if got := rootAt(t, b, "new").Review.StrayLock; got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
