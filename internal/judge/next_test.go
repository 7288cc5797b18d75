package judge_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/lockfile"
)

// inFolders puts the same files into each of some folders.
func inFolders(root files, folders ...string) files {
	all := files{}
	for _, folder := range folders {
		for name, content := range root {
			all[folder+"/"+name] = content
		}
	}
	return all
}

func joined(parts ...files) files {
	all := files{}
	for _, part := range parts {
		maps.Copy(all, part)
	}
	return all
}

// nextOf returns the next step, without the flags that every run in these tests has.
func nextOf(t *testing.T, all files, roots ...string) string {
	opts := gathertest.Options()
	opts.Roots = roots
	run := all.Run(t, opts)
	run.Roots, _ = dependency.WithRemedies(t.Context(), all.Open(t, opts), run.Roots)
	for _, r := range run.Roots {
		r.Rerun.Flags = nil
	}
	next := judge.Report(run).Next
	if next == nil {
		return ""
	}
	return next.Command + " # " + next.Purpose
}

const backend = "terraform {\n  backend \"s3\" {}\n}\n"

func TestNext(t *testing.T) {
	hashed := locked("null", "3.1.0", `hashes = ["h1:a"]`)
	stale := files{"main.tf": need("null", "~> 3.2"), lockfile.Name: hashed}
	conflict := files{
		"main.tf":     need("null", "~> 3.1") + call("m", "./m"),
		"m/main.tf":   need("null", "~> 4.0"),
		lockfile.Name: hashed,
	}
	remote := files{"main.tf": backend + call("m", "acme/m/null")}
	frozen := files{".lockaudit.hcl": "ignore \"stale-selection\" {\nreason = \"a\"\npaths = [\"a\"]\n}"}
	for name, c := range map[string]struct {
		files files
		roots []string
		want  string
	}{
		"a sound root": {files: files{"main.tf": need("null", "~> 3.1"), lockfile.Name: hashed}},
		"two causes":   {files: inFolders(stale, "a", "b"), want: "lockaudit fix a b # mends 2 errors"},
		"many roots": {
			files: inFolders(stale, "e/a", "e/b", "e/c", "e/d", "e/e", "e/f"),
			want:  "lockaudit fix e # mends 6 errors",
		},
		"named roots": {
			files: inFolders(stale, "a", "b"), roots: []string{"a", "b"},
			want: "lockaudit fix --root a # mends 1 error",
		},
		"an ignored root": {
			files: joined(inFolders(stale, "a", "b"), frozen),
			want:  "lockaudit fix b # mends 1 error",
		},
		"a root that fix would refuse":     {files: joined(stale, files{"broken.tf": "module {"})},
		"an entry that the state may need": {files: files{"main.tf": backend, lockfile.Name: hashed}},
		"a move names each root": {
			files: inFolders(conflict, "e/a", "e/b", "e/c", "e/d", "e/e", "e/f"),
			want:  "lockaudit upgrade hashicorp/null@4 e/a e/b e/c e/d e/e e/f # mends 6 errors",
		},
		"only the first command": {
			files: joined(inFolders(conflict, "a"), inFolders(stale, "b")),
			want:  "lockaudit upgrade hashicorp/null@4 a # mends 1 error",
		},
		"an error of two roots, one of which fix would refuse": {
			files: files{
				"m/main.tf": need("null", "~> 3.2"), "b/broken.tf": call("gone", "./gone"),
				"a/main.tf": call("m", "../m"), "a/" + lockfile.Name: hashed,
				"b/main.tf": call("m", "../m"), "b/" + lockfile.Name: hashed,
			},
			want: "lockaudit fix a # mends 1 error in the roots that have no other fault",
		},
		"lock files that git ignores": {
			files: files{"main.tf": backend + need("null", "~> 3.2"), ".gitignore": lockfile.Name},
			want:  "lockaudit setup # mends 1 error",
		},
		"remote modules in most roots": {
			files: joined(inFolders(remote, "a", "b"), files{"c/main.tf": backend}),
			want:  "lockaudit --online # sees the remote modules of 2 roots",
		},
		"a module that is not installed": {
			files: joined(inFolders(remote, "a"), files{"b/main.tf": backend}),
			want: "lockaudit lock-modules a # " +
				"records the remote modules of 1 root, which only --online sees until then",
		},
	} {
		if got := nextOf(t, c.files, c.roots...); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestSetupIsNextOnlyForAGapThatASettingCloses(t *testing.T) {
	const variable = "variable \"v\" {\n  const = true\n}\n"
	const computed = variable + "module \"m\" {\n  source = var.v\n}\n"
	unit := func(config string) files { return files{"terragrunt.hcl": config, "main.tf": ""} }
	generate := func(contents string) files {
		return unit("generate \"p\" {\npath = \"p.tf\"\nif_exists = \"overwrite\"\ncontents = " + contents + "\n}")
	}
	const hook = "terraform {\nbefore_hook \"h\" {\ncommands = [\"init\"]\nexecute = [\"cp\", \"../a.tf\", \".\"]\n}\n}"
	for name, c := range map[string]struct {
		files files
		setup bool
	}{
		"a variable with no value": {files{"main.tf": backend + computed}, true},
		"an environment variable":  {unit(`terraform { source = get_env("SOURCE") }`), true},
		"one in an input": {
			files{"terragrunt.hcl": `inputs = { v = get_env("V") }`, "main.tf": computed}, true,
		},
		"a generated file":       {generate(`run_cmd("make")`), true},
		"a hook that adds files": {unit(hook), true},
		"a template":             {files{"main.tf": backend + need("null", "{{ version }}")}, true},

		"a source from a command": {unit(`terraform { source = run_cmd("make") }`), false},
		"an encrypted file":       {files{"main.tf": backend, "secret.tf": "\x00GITCRYPT\x00"}, false},
		"a config file is there":  {files{"main.tf": backend + computed, ".lockaudit.hcl": ""}, false},
	} {
		if got := nextOf(t, c.files); strings.HasPrefix(got, "lockaudit setup #") != c.setup {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
