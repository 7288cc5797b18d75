package terragrunt

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
)

// MissingFile is a file that a unit reads, and that is not there. That is no fault by itself, since a pipeline may
// write it.
type MissingFile struct {
	Pos      diag.Span
	Message  string
	Names    []string // where it was looked for; a private value may have made these, so they are not to be shown
	Expected bool     // git ignores it, or it may lie above the repository
	// git ignores it and the unit has a default for it, but fails with that default; Message is the failure.
	Optional bool
}

// RestoreHint is the remedy for a [MissingFile].
const RestoreHint = tgconfig.RestoreHint

// evaluateWhole adds the failures in the settings that decide no dependency, such as inputs. Terragrunt stops at those
// too. A variable that the given environment lacks is none, since secrets are left out of it.
func (u *Unit) evaluateWhole(c *tgconfig.Config) {
	u.own.object(c.Undeclared()...)
	u.own.object(wrongValues(c)...)
	for _, d := range c.Failures() {
		switch {
		case !d.Lacks():
			u.own.object(diag.Diagnostic{
				Pos: d.Pos, Message: "Terragrunt cannot evaluate this: " + d.Failure, Hint: d.Remedy,
			})
		case d.Files != nil && !slices.ContainsFunc(u.Missing, func(m MissingFile) bool { return m.Pos == d.Pos }):
			u.Missing = append(u.Missing,
				MissingFile{Pos: d.Pos, Message: cmp.Or(d.Failure, d.What), Names: d.Files, Expected: d.Failure == ""})
		}
	}
	absent := c.AbsentVarFiles()
	for _, name := range slices.Sorted(maps.Keys(absent)) {
		message := "the variables file " + path.Base(name) + " is gone"
		u.Missing = append(u.Missing,
			MissingFile{Pos: absent[name], Message: message, Names: []string{name}, Expected: true})
	}
}

// settingForms has the top-level settings that Terragrunt checks before init, and that nothing else here reads.
var settingForms = []struct {
	name, wanted string
	fits         func(tgconfig.Setting) bool
}{
	{"inputs", "a map", isMap},
	{"prevent_destroy", "true or false", func(s tgconfig.Setting) bool {
		return slices.ContainsFunc([]string{"true", "false", "1", "0"}, s.Is)
	}},
	{"terragrunt_version_constraint", `a constraint, such as ">= 1.0"`, func(s tgconfig.Setting) bool {
		text, _ := s.Text()
		return s.Value.Type().IsPrimitiveType() && (text == "" || constraint.Readable(text) == nil)
	}},
}

func wrongValues(c *tgconfig.Config) (faults []diag.Diagnostic) {
	for _, form := range settingForms {
		if form.name == "inputs" && c.IsWrittenAsObject(form.name) {
			continue // without evaluating them
		}
		if s := c.Strongest("", form.name); s.IsSet() && s.Value.IsKnown() && !form.fits(s) {
			faults = append(faults, refusal.WrongValue(s.Pos, form.name, form.wanted))
		}
	}
	if config := c.RemoteState().Get("config"); config.IsSet() && config.Value.IsKnown() && !isMap(config) {
		faults = append(faults, refusal.WrongValue(config.Pos, "the config of remote_state", "a map"))
	}
	return faults
}

func isMap(s tgconfig.Setting) bool {
	return s.Value.Type().IsObjectType() || s.Value.Type().IsMapType()
}
