package gather_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/workspace/workspacetest"
)

// casedVolume returns a repository with some files beside those that paths in the wrong letter case are meant for.
func casedVolume(files gathertest.Files) fstest.MapFS {
	volume := fstest.MapFS{}
	for _, name := range []string{
		".github/ci", "modules/naming/main.tf", "root.hcl", "common.yaml", "vpc/terragrunt.hcl", "vpc/main.tf",
		"app/main.tf", "app/prod.tfvars", "app/mocks/aws.tfmock.hcl",
	} {
		volume["repo/"+name] = new(fstest.MapFile)
	}
	volume["repo/app/backend.tf"] = &fstest.MapFile{Data: []byte("terraform {\n  backend \"local\" {}\n}\n")}
	for name, content := range files {
		volume["repo/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	return volume
}

// complaints returns the error of a run, or else the messages of its warnings, faults and gaps.
func complaints(t *testing.T, fsys fs.FS, opts gather.Options) string {
	var said []string
	opts.Warn = func(message string) { said = append(said, "warning: "+message) }
	g, err := gather.OpenFS(t.Context(), fsys, opts)
	if err != nil {
		return "error: " + err.Error()
	}
	defer g.Close()
	roots, err := g.Roots(t.Context())
	if err != nil {
		return "error: " + err.Error()
	}
	for _, r := range roots {
		for _, fault := range r.Graph.Faults {
			said = append(said, "fault: "+fault.Message)
		}
		for _, gap := range r.Graph.Gaps {
			said = append(said, "gap: "+gap.Reason)
		}
	}
	return strings.Join(said, "\n")
}

func TestAPathInTheWrongLetterCaseIsNamedOnEverySystem(t *testing.T) {
	const unit, settings = "app/terragrunt.hcl", ".lockaudit.hcl"
	for _, test := range []struct{ file, content, kind, spelling string }{
		{"app/main.tf", gathertest.Call("m", "../Modules/Naming"), "fault", "../modules/naming"},
		{"app/a.tftest.hcl", `mock_provider "aws" { source = "./Mocks" }`, "fault", "./mocks"},
		{unit, `terraform { source = "../Modules//Naming" }`, "fault", "../modules//naming"},
		{unit, `terraform { source = "${get_repo_root()}/modules/Naming" }`, "fault", "../modules/naming"},
		{unit, `include { path = "../Root.hcl" }`, "fault", "root.hcl"},
		{unit, `dependency "vpc" { config_path = "../VPC" }`, "fault", "vpc"},
		{unit, `dependencies { paths = ["../VPC"] }`, "fault", "vpc"},
		{unit, `locals { a = file("../Common.yaml") }`, "fault", "common.yaml"},
		{unit, `locals { a = read_terragrunt_config("../Root.hcl") }`, "fault", "root.hcl"},
		{settings, `var_files = ["Prod.tfvars"]`, "warning", "prod.tfvars"},
		{settings, `generated = { "a.tf" = "VPC/main.tf" }`, "error", "vpc/main.tf"},
	} {
		volume := casedVolume(gathertest.Files{test.file: test.content + "\n"})
		exact := complaints(t, volume, gathertest.Options())
		if !strings.HasPrefix(exact, test.kind) || !strings.Contains(exact, "; it is spelled "+test.spelling) {
			t.Errorf("%s: got %s", test.content, exact)
		}
		if lenient := complaints(t, workspacetest.AnyCase{Files: volume}, gathertest.Options()); lenient != exact {
			t.Errorf("%s: where letter case is ignored, got %q, want %q", test.content, lenient, exact)
		}
	}
}

func TestATypedPathGetsTheSettingsOfItsFolder(t *testing.T) {
	volume := casedVolume(gathertest.Files{"ci.hcl": `root "app" { platforms = ["darwin_arm64"] }` + "\n"})
	opts := gather.Options{WorkDir: "/REPO", ConfigFile: "CI.hcl", EngineVersion: "1.15.5"}
	opts.Roots = []string{"App"}
	g, err := gather.OpenFS(t.Context(), workspacetest.AnyCase{Files: volume}, opts)
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	roots, err := g.Roots(t.Context())
	if err != nil || roots[0].Path() != "app" || roots[0].Platforms[0] != platform.Platform("darwin_arm64") {
		t.Errorf("got %+v, %v", roots, err)
	}
}
