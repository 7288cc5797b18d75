package terragrunt

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// Unknown says why the value that a unit gives to a variable is not known.
type Unknown struct {
	What   string // what the value depends on, worded to follow "depends on"
	Remedy string // "" if nothing particular can be said

	NeedsSetting bool // Remedy names a key of the config file
}

func doubtOf(d *trace.Doubt) *Unknown {
	if d == nil {
		return nil
	}
	return &Unknown{d.What, d.Remedy, d.NeedsSetting}
}

// Input returns what Terragrunt passes to the engine as TF_VAR_name.
// Inputs are rarely asked for, so the unit does not keep them, and each call evaluates them again.
func (u *Unit) Input(name string) (text string, given bool, _ *Unknown) {
	c, _ := u.reader.configs.Begin(u.top, u.env).Unit(u.place, u.config)
	if c == nil {
		return "", false, nil
	}
	if title := givesInitValues(c); title != "" {
		return "", false, &Unknown{
			What: "what " + title + " gives init", Remedy: "give that variable its value in inputs alone",
		}
	}
	input := c.Inputs().Get(name)
	if d := input.Doubt(); d != nil || !input.IsSet() {
		return "", false, doubtOf(d)
	}
	v := trace.Plain(input.Value)
	if v.Type() == cty.String {
		return v.AsString(), true, nil
	}
	encoded, err := ctyjson.Marshal(v, v.Type())
	return string(encoded), err == nil, nil
}

// givesInitValues returns the title of an extra_arguments block that may give init a variable's value, or "".
func givesInitValues(c *tgconfig.Config) string {
	isValue := func(word string) bool { return strings.HasPrefix(word, "-var") || strings.HasPrefix(word, "TF_VAR_") }
	for _, terraform := range c.Blocks("terraform") {
		for _, b := range terraform.Blocks() {
			commands, arguments, env := b.Setting("commands"), b.Setting("arguments"), b.Setting("env_vars")
			if b.Kind != "extra_arguments" || commands.Doubt() == nil && !slices.Contains(commands.Texts(), "init") {
				continue
			}
			names, _ := env.Items()
			if b.Setting("required_var_files").IsSet() || b.Setting("optional_var_files").IsSet() ||
				arguments.Doubt() != nil || !env.Value.IsKnown() ||
				slices.ContainsFunc(append(names, arguments.Texts()...), isValue) {
				return b.Body().Title()
			}
		}
	}
	return ""
}

// AllReads is [Unit.Reads] with the files that a string only names, as those for hooks, and the folders that fileset
// lists. Each call works them out again. A file whose name is unknown is missing from the result.
func (u *Unit) AllReads() []string {
	run := u.reader.configs.Begin(u.top, u.env)
	if c, _ := run.Unit(u.place, u.config); c != nil {
		c.Survey()
	}
	return text.Distinct(slices.Concat(u.Reads, run.Reads(), run.Listed()))
}
