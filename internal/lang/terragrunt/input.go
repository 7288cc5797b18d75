package terragrunt

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// Input returns what Terragrunt passes to the engine as TF_VAR_name, or else why that is not known.
// Inputs are rarely asked for, so the unit does not keep them, and each call evaluates them again.
func (u *Unit) Input(name string) (text string, given bool, unknown *tgeval.Reason) {
	c, _ := u.file.open(u.file.begin())
	if c == nil {
		return "", false, nil
	}
	for _, terraform := range c.Blocks("terraform") {
		for _, b := range terraform.Nested() {
			if mayGiveInitVariables(b) {
				const hint = "give that variable its value in inputs alone"
				return "", false, &tgeval.Reason{What: "what " + b.Title() + " gives init", Pos: b.Pos, Hint: hint}
			}
		}
	}
	input := c.Inputs().Get(name)
	if reason := input.Reason(); reason != nil || !input.IsSet() {
		return "", false, reason
	}
	v := tgeval.UnmarkDeep(input.Value)
	if v.Type() == cty.String {
		return v.AsString(), true, nil
	}
	encoded, err := ctyjson.Marshal(v, v.Type())
	return string(encoded), err == nil, nil
}

// mayGiveInitVariables reports whether a block is an extra_arguments that may give init the value of a variable.
func mayGiveInitVariables(b tgconfig.Block) bool {
	commands, arguments, env := b.Setting("commands"), b.Setting("arguments"), b.Setting("env_vars")
	if b.Kind != "extra_arguments" || commands.Reason() == nil && !slices.Contains(commands.Texts(), "init") {
		return false
	}
	if b.Setting("required_var_files").IsSet() || b.Setting("optional_var_files").IsSet() {
		return true
	}
	if arguments.Reason() != nil || !env.Value.IsKnown() {
		return true
	}
	names, _ := env.Items()
	return slices.ContainsFunc(append(names, arguments.Texts()...), func(word string) bool {
		return strings.HasPrefix(word, "-var") || strings.HasPrefix(word, "TF_VAR_")
	})
}

// givesInitUpgrade reports whether an extra_arguments block is sure to give init -upgrade.
func givesInitUpgrade(c *tgconfig.Config) bool {
	replaced := map[string]bool{} // by a block of the same name in a file of higher precedence
	for _, settings := range c.Blocks("terraform") {
		for _, b := range settings.Nested() {
			if b.Kind != "extra_arguments" || replaced[b.Label] {
				continue
			}
			replaced[b.Label] = true
			isForInit := slices.Contains(b.Setting("commands").Texts(), "init")
			if isForInit && pipeline.ParseInitArgs(b.Setting("arguments").Texts()).Upgrade {
				return true
			}
		}
	}
	return false
}
