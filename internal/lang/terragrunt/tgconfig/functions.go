package tgconfig

import (
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// function is one of Terragrunt's functions that depend on more than their arguments.
type function func(*scope, tgeval.Call) (cty.Value, error)

// functions holds the functions that lockaudit can answer. A call of any other, such as run_cmd, is unknown.
var functions = map[string]function{
	"get_terragrunt_dir":          stringResult(func(s *scope) string { return Absolute(s.dir) }),
	"get_original_terragrunt_dir": stringResult(originalDir),
	"get_repo_root":               stringResult(func(s *scope) string { return Absolute(s.top()) }),
	"get_path_from_repo_root":     stringResult(func(s *scope) string { return workspace.Rel(s.top(), s.dir) }),
	"get_path_to_repo_root":       stringResult(func(s *scope) string { return workspace.Rel(s.dir, s.top()) }),

	"get_parent_terragrunt_dir":  ofInclude(func(parent, _ string) string { return Absolute(parent) }),
	"path_relative_to_include":   ofInclude(workspace.Rel),
	"path_relative_from_include": ofInclude(func(parent, unit string) string { return workspace.Rel(unit, parent) }),

	"find_in_parent_folders": revealingPath(withPathArgument(filename.Unit, findInParents)),
	"get_env":                withStringArgument("", getEnv),
	"abspath":                withStringArgument("", abspath),

	// The functions of the engines' language resolve a path from the calling file, and Terragrunt's own from the unit.
	"file":                   revealingPath(relativeToFile(unlessPrivate(readFile))),
	"fileexists":             revealingPath(relativeToFile(fileExists)),
	"fileset":                relativeToFile(fileSet),
	"templatefile":           revealingPath(relativeToFile(unlessPrivate(templateFile))),
	"read_terragrunt_config": revealingPath(relativeToUnit(unlessPrivate(readConfig))),
	"read_tfvars_file":       revealingPath(relativeToUnit(unlessPrivate(readTfvars))),
	"mark_as_read":           relativeToUnit(markAsRead),

	// The results of these decide no dependency, but their files have to be there.
	"filebase64":       relativeToFile(unknownIfExists),
	"filebase64sha256": relativeToFile(unknownIfExists),
	"filebase64sha512": relativeToFile(unknownIfExists),
	"filemd5":          relativeToFile(unknownIfExists),
	"filesha1":         relativeToFile(unknownIfExists),
	"filesha256":       relativeToFile(unknownIfExists),
	"filesha512":       relativeToFile(unknownIfExists),

	// Hooks often take their commands from these lists.
	"get_terraform_commands_that_need_vars":        wordList("apply console destroy import plan push refresh"),
	"get_terraform_commands_that_need_locking":     wordList("apply destroy import plan refresh taint untaint"),
	"get_terraform_commands_that_need_input":       wordList("apply import init plan refresh"),
	"get_terraform_commands_that_need_parallelism": wordList("apply plan destroy"),
}

// stringResult makes a function that ignores its arguments and returns a string.
func stringResult(f func(*scope) string) function {
	return func(s *scope, _ tgeval.Call) (cty.Value, error) { return cty.StringVal(f(s)), nil }
}

// wordList makes a function that always returns a list of the words in a text.
func wordList(words string) function {
	var values []cty.Value
	for word := range strings.FieldsSeq(words) {
		values = append(values, cty.StringVal(word))
	}
	return func(*scope, tgeval.Call) (cty.Value, error) { return cty.ListVal(values), nil }
}

// revealingPath lets a private value be the path that f takes. f must show that path only if there is such a file.
func revealingPath(f function) function {
	return func(s *scope, c tgeval.Call) (cty.Value, error) { return f(s, c.RevealPath()) }
}

// stringArgumentFunction is a [function] that is handed its first argument as the string name.
type stringArgumentFunction func(s *scope, c tgeval.Call, name string) (cty.Value, error)

// withStringArgument makes a function that converts its first argument to a string for f, and is unknown if that
// argument is. A call without arguments gets fallback in its place.
func withStringArgument(fallback string, f stringArgumentFunction) function {
	return func(s *scope, c tgeval.Call) (cty.Value, error) {
		if len(c.Args) == 0 {
			return f(s, c, fallback)
		}
		if !c.Args[0].IsKnown() {
			return cty.DynamicVal, nil
		}
		if name, ok := syntax.AsString(tgeval.Unmark(c.Args[0])); ok {
			return f(s, c, name)
		}
		return cty.NilVal, tgeval.ErrArguments
	}
}
