package terragrunt

import (
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// MissingFile is a file that a unit reads, and that is not there.
// That is no error by itself, since a pipeline may write it.
type MissingFile struct {
	Pos      diag.Span
	Message  string
	Names    []string // where it was looked for; a private value may have made these, so they are not to be shown
	Expected bool     // git ignores it, or it may lie above the repository
	Optional bool     // git ignores it, and the unit fails with its default for it; Message is that error
}

// RestoreHint is the hint for a [MissingFile].
const RestoreHint = tgconfig.RestoreHint

// validate evaluates the settings that decide no dependency, such as inputs, since Terragrunt stops at their errors
// too. A variable that the given environment lacks is no error, because secrets are left out of that environment.
func validate(c *tgconfig.Config) (errs []diag.Diagnostic, missing []MissingFile) {
	errs = append(c.UndeclaredBlocks(), checkTypes(c)...)
	for _, reason := range c.FailedExpressions() {
		isListed := slices.ContainsFunc(missing, func(m MissingFile) bool { return m.Pos == reason.Pos })
		switch {
		case !reason.Missing.Any():
			invalid := *reason.Diagnostic
			invalid.Message = "Terragrunt cannot evaluate this: " + invalid.Message
			errs = append(errs, invalid)
		case reason.Missing.Files != nil && !isListed:
			missing = append(missing, missingFileOf(reason))
		}
	}
	absent := c.AbsentVarFiles()
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		message := "the variables file " + path.Base(name) + " is gone"
		file := MissingFile{Pos: absent[name], Message: message, Names: []string{name}, Expected: true}
		missing = append(missing, file)
	}
	return errs, missing
}

// missingFileOf describes the file for want of which a value is unknown.
func missingFileOf(reason *tgeval.Reason) MissingFile {
	if reason.Fails() {
		return MissingFile{Pos: reason.Pos, Message: reason.Diagnostic.Message, Names: reason.Missing.Files}
	}
	return MissingFile{Pos: reason.Pos, Message: reason.What, Names: reason.Missing.Files, Expected: true}
}

// typedSettings has the top-level settings that Terragrunt checks before init, and that nothing else here reads.
var typedSettings = []struct {
	name, wanted string
	fits         func(tgconfig.Setting) bool
}{
	{"inputs", "a map", isMap},
	{"prevent_destroy", "true or false", func(s tgconfig.Setting) bool {
		return slices.ContainsFunc([]string{"true", "false", "1", "0"}, s.Is)
	}},
	{"terragrunt_version_constraint", `a constraint, such as ">= 1.0"`, func(s tgconfig.Setting) bool {
		text, _ := s.Text()
		return s.Value.Type().IsPrimitiveType() && (text == "" || constraint.CheckSyntax(text) == nil)
	}},
}

// checkTypes returns an error for each of [typedSettings], and for the config of remote_state, whose value is known
// and of the wrong type.
func checkTypes(c *tgconfig.Config) (errs []diag.Diagnostic) {
	for _, typed := range typedSettings {
		if typed.name == "inputs" && c.IsWrittenAsObject(typed.name) {
			continue // they are a map, which need not be evaluated to see that
		}
		if s := c.Setting("", typed.name); s.IsSet() && s.Value.IsKnown() && !typed.fits(s) {
			errs = append(errs, diag.Diagnostic{Pos: s.Pos, Message: typed.name + " must be " + typed.wanted})
		}
	}
	if config := c.RemoteState().Get("config"); config.IsSet() && config.Value.IsKnown() && !isMap(config) {
		errs = append(errs, diag.Diagnostic{Pos: config.Pos, Message: "the config of remote_state must be a map"})
	}
	return errs
}

func isMap(s tgconfig.Setting) bool {
	return s.Value.Type().IsObjectType() || s.Value.Type().IsMapType()
}
