package tgconfig

import (
	"fmt"
	"regexp"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

func getEnv(s *scope, c interp.Call, name string) (cty.Value, error) {
	if name == "" || len(c.Args) > 2 {
		return cty.NilVal, interp.Refusal{Message: "it takes a name, and at most one default"}
	}
	s.run.view.Used.Variables[name] = true
	d, hasDefault := c.Doubt(), len(c.Args) == 2
	switch value := s.run.env[name]; {
	case s.run.env == nil:
		d.Remedy, d.NeedsSetting = howToGive(name), true
		if hasDefault {
			d.Remedy += " (env = {} takes the defaults)"
		}
	case value.FromProcess && value.Text != "":
		d.What += ", whose value is from the process and would be shown"
		d.Remedy, d.Private = fmt.Sprintf(`if it is no secret, pass --env %s="$%[1]s"`, shown(name)), true
	case value.Set:
		return cty.StringVal(value.Text), nil
	case !hasDefault:
		return cty.NilVal, interp.Refusal{
			Message: "the environment that was given does not set it",
			Hint:    howToGive(name),
			Lack:    trace.Lack{Variable: true},
		}
	default:
		return asString(c.Args[1]), nil
	}
	return trace.Unknown(d), nil
}

// asString converts a number or a truth value as Terragrunt does for a default, so that get_env("CI", false) ==
// "false".
func asString(v cty.Value) cty.Value {
	if text, ok := syntax.AsString(trace.Bare(v)); ok && v.Type() != cty.String {
		return cty.StringVal(text)
	}
	return v
}

func howToGive(name string) string {
	return fmt.Sprintf(`pass --env %s=VALUE, or put env = { %[1]s = "VALUE" } in %s`, shown(name), filename.Settings)
}

var plainName = regexp.MustCompile(`^[A-Za-z_][\w-]{0,80}$`)

// shown keeps a name out of a command to paste, unless a shell would take it as it is.
func shown(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return "NAME"
}

// keyOf returns a text that only equal environments share. It tells an unknown environment from an empty one.
func keyOf(env pipeline.Env) string { return fmt.Sprintf("%#v", env) }

// Variables returns the names that get_env has been asked for so far, sorted.
func (e *Evaluation) Variables() []string { return sortedKeys(e.view.Used.Variables) }
