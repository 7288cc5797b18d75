package tgconfig

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// function is one of Terragrunt's functions that depend on more than their arguments.
type function func(*scope, interp.Call) (cty.Value, error)

// functions holds those that lockaudit can answer. A call of any other, such as run_cmd, is unknown.
var functions = map[string]function{
	"get_terragrunt_dir":          text(func(s *scope) string { return repo.Absolute(s.dir) }),
	"get_original_terragrunt_dir": text(originalDir),
	"get_repo_root":               text(func(s *scope) string { return repo.Absolute(s.run.view.Top) }),
	"get_path_from_repo_root":     text(func(s *scope) string { return workspace.Rel(s.run.view.Top, s.dir) }),
	"get_path_to_repo_root":       text(func(s *scope) string { return workspace.Rel(s.dir, s.run.view.Top) }),
	"get_parent_terragrunt_dir":   ofParent(func(parent, _ string) string { return repo.Absolute(parent) }),
	"path_relative_to_include":    ofParent(workspace.Rel),
	"path_relative_from_include":  ofParent(func(parent, unit string) string { return workspace.Rel(unit, parent) }),
	"find_in_parent_folders":      choosing(named(filename.Unit, findInParents)),
	"get_env":                     named("", getEnv),
	"abspath":                     named("", abspath),

	// The functions of the engines' language resolve a path from the calling file, and Terragrunt's own from the unit.
	"file":                   choosing(fromFile(unlessPrivate(readFile))),
	"fileexists":             choosing(fromFile(fileExists)),
	"fileset":                fromFile(fileSet),
	"templatefile":           choosing(fromFile(unlessPrivate(templateFile))),
	"read_terragrunt_config": choosing(fromUnit(unlessPrivate(readConfig))),
	"read_tfvars_file":       choosing(fromUnit(unlessPrivate(readVariables))),
	"mark_as_read":           fromUnit(markAsRead),

	// The results of these decide no dependency, but their files have to be there.
	"filebase64": fromFile(onlyFinds), "filemd5": fromFile(onlyFinds), "filesha1": fromFile(onlyFinds),
	"filesha256": fromFile(onlyFinds), "filesha512": fromFile(onlyFinds),
	"filebase64sha256": fromFile(onlyFinds), "filebase64sha512": fromFile(onlyFinds),

	// Hooks often take their commands from these lists.
	"get_terraform_commands_that_need_vars": list("apply", "console", "destroy", "import", "plan", "push",
		"refresh"),
	"get_terraform_commands_that_need_locking": list("apply", "destroy", "import", "plan", "refresh", "taint",
		"untaint"),
	"get_terraform_commands_that_need_input":       list("apply", "import", "init", "plan", "refresh"),
	"get_terraform_commands_that_need_parallelism": list("apply", "plan", "destroy"),
}

// text makes a function that ignores its arguments and returns a string.
func text(f func(*scope) string) function {
	return func(s *scope, _ interp.Call) (cty.Value, error) { return cty.StringVal(f(s)), nil }
}

// list makes a function that always returns the same words.
func list(words ...string) function {
	values := make([]cty.Value, len(words))
	for i, word := range words {
		values[i] = cty.StringVal(word)
	}
	return func(*scope, interp.Call) (cty.Value, error) { return cty.ListVal(values), nil }
}

// choosing lets a private value name the file of a function, which must show that name only if there is such a file.
func choosing(f function) function {
	return func(s *scope, c interp.Call) (cty.Value, error) { return f(s, c.Choosing()) }
}

// nameFunction is a function whose first argument is known to be the string name.
type nameFunction func(s *scope, c interp.Call, name string) (cty.Value, error)

// named makes a function whose first argument is a string. A call without arguments gets fallback in its place.
func named(fallback string, f nameFunction) function {
	return func(s *scope, c interp.Call) (cty.Value, error) {
		if len(c.Args) == 0 {
			return f(s, c, fallback)
		}
		if !c.Args[0].IsKnown() {
			return cty.DynamicVal, nil
		}
		if name, ok := syntax.AsString(trace.Bare(c.Args[0])); ok {
			return f(s, c, name)
		}
		return cty.NilVal, interp.ErrArguments
	}
}
