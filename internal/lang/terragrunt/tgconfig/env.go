package tgconfig

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// getEnv implements get_env. Its result is unknown if no environment was given, or if the value may be a secret.
func getEnv(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	if name == "" || len(c.Args) > 2 {
		return cty.NilVal, tgeval.CallError{Message: "it takes a name, and at most one default"}
	}
	s.evaluation.view.used.variables[name] = true
	env, hasDefault := s.evaluation.opts.Env, len(c.Args) == 2
	reason := c.Reason()
	switch value := env[name]; {
	case env == nil:
		reason.Hint, reason.NeedsSetting = envHint(name), true
		if hasDefault {
			reason.Hint += " (env = {} takes the defaults)"
		}
	case value.FromProcess && value.Text != "":
		reason.What += ", whose value is from the process and would be shown"
		reason.Hint = fmt.Sprintf(`if it is no secret, pass --env %s="$%[1]s"`, shellSafeName(name))
		reason.Private = true
	case value.Set:
		return cty.StringVal(value.Text), nil
	case !hasDefault:
		return cty.NilVal, tgeval.CallError{
			Message: "the environment that was given does not set it",
			Hint:    envHint(name),
			Missing: tgeval.Missing{Variable: true},
		}
	default:
		return asString(c.Args[1]), nil
	}
	return tgeval.Unknown(reason), nil
}

// asString converts a number or a boolean to a string, as Terragrunt does with the default of get_env.
// So get_env("CI", false) is "false".
func asString(v cty.Value) cty.Value {
	if text, ok := syntax.AsString(tgeval.Unmark(v)); ok && v.Type() != cty.String {
		return cty.StringVal(text)
	}
	return v
}

// envHint says how to give an environment variable a value.
func envHint(name string) string {
	name = shellSafeName(name)
	return fmt.Sprintf(`pass --env %s=VALUE, or put env = { %[1]s = "VALUE" } in %s`, name, filename.Settings)
}

var plainName = lazyregexp.New(`^[A-Za-z_][\w-]{0,80}$`)

// shellSafeName returns a variable's name for a command that the user may paste, or NAME if a shell
// would not take that name as it is.
func shellSafeName(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "NAME"
}

// envKeyOf returns a text that only equal environments share. It tells an unknown environment from an empty one.
func envKeyOf(env pipeline.Env) string { return fmt.Sprintf("%#v", env) }
