package terragrunt

import (
	"errors"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// Outcome says what could not be seen of a unit, or of a part of one, and what Terragrunt rejects in it.
type Outcome struct {
	Uncertainty Uncertainty
	Gaps        []diag.Gap
	Errors      []diag.Diagnostic // on which Terragrunt stops
}

// Uncertainty says how the real working directory may differ from the files that were seen.
type Uncertainty int

// Each level includes the ones before it.
const (
	// Certain means that the engine reads the configuration that was seen, and no more.
	Certain Uncertainty = iota
	// MayAdd means that something unseen may add a provider, a module or a constraint.
	MayAdd
	// MayAddRequirements means that it may add an entry to required_providers, so that a provider's name without an
	// entry may stand for any provider.
	MayAddRequirements
	// MayReplace means that anything in the files may be replaced, so that nothing can be concluded from them.
	MayReplace
)

// isEmpty reports whether there is neither a gap nor an error.
func (o *Outcome) isEmpty() bool { return o.Gaps == nil && o.Errors == nil }

// addGap records a part that could not be seen, and how uncertain that leaves the files.
func (o *Outcome) addGap(level Uncertainty, gap diag.Gap) {
	gap.Kind = diag.NotAssembled
	o.Uncertainty = max(o.Uncertainty, level)
	if !slices.Contains(o.Gaps, gap) {
		o.Gaps = append(o.Gaps, gap)
	}
}

// addUnknown records that the part of a unit which what names depends on an unknown value.
// That is an error if Terragrunt fails on the value's expression, and otherwise a gap.
func (o *Outcome) addUnknown(level Uncertainty, what string, reason *tgeval.Reason) {
	if reason.Fails() {
		message := "Terragrunt cannot work out " + what + ": " + reason.Diagnostic.Message
		o.reject(diag.Diagnostic{Pos: reason.Pos, Message: message, Hint: reason.Hint})
		return
	}
	o.addGap(level, diag.Gap{
		Pos:          reason.Pos,
		Reason:       what + " depends on " + reason.What,
		Hint:         reason.Hint,
		NeedsSetting: reason.NeedsSetting,
	})
}

// reject records an error after which nothing can be concluded from the files.
func (o *Outcome) reject(invalid diag.Diagnostic) {
	o.Uncertainty = MayReplace
	o.addErrors(invalid)
}

// addErrors records errors that change no file, so that the unit's other findings still stand.
// Of two errors at one position the first is kept, since both have the same cause.
func (o *Outcome) addErrors(errs ...diag.Diagnostic) {
	if len(errs) == 0 {
		return
	}
	taken := o.errorPositions()
	for _, invalid := range errs {
		if !taken[invalid.Pos] {
			o.Errors, taken[invalid.Pos] = append(o.Errors, invalid), true
		}
	}
}

// errorPositions returns the set of the positions that have an error.
func (o *Outcome) errorPositions() map[diag.Span]bool {
	positions := make(map[diag.Span]bool, len(o.Errors))
	for _, invalid := range o.Errors {
		positions[invalid.Pos] = true
	}
	return positions
}

// merge adds the outcome of another part of the unit.
func (o *Outcome) merge(other Outcome) {
	o.Uncertainty = max(o.Uncertainty, other.Uncertainty)
	o.addErrors(other.Errors...)
	for _, gap := range other.Gaps {
		o.addGap(other.Uncertainty, gap)
	}
}

// suggestSetting gives a hint that names a key of the config file to each gap that has no hint.
func (o *Outcome) suggestSetting(hint string) {
	for i, gap := range o.Gaps {
		if gap.Hint == "" {
			o.Gaps[i].Hint, o.Gaps[i].NeedsSetting = hint, true
		}
	}
}

// gapOutcome returns an outcome that has one gap.
func gapOutcome(level Uncertainty, gap diag.Gap) (o Outcome) {
	o.addGap(level, gap)
	return o
}

// mergeErrorOutcome returns the outcome of an error from [tgconfig.Config.IncludeError] or [tgconfig.Config.Generate].
// what names the part of the configuration that could not be merged.
func mergeErrorOutcome(err error, what string) (o Outcome) {
	if reason, ok := errors.AsType[*tgeval.Reason](err); ok {
		o.addUnknown(MayReplace, what, reason)
	} else {
		o.reject(*diag.Of(err))
	}
	return o
}

// readErrorOutcome returns the outcome of a unit's or a stack's own file that cannot be read, or does not parse.
func readErrorOutcome(err error, file string) (o Outcome) {
	if syntaxErr, ok := errors.AsType[*diag.Diagnostic](err); ok {
		o.reject(*syntaxErr)
	} else {
		o.addGap(MayReplace, diag.Gap{Pos: diag.Start(file), Reason: path.Base(file) + " is not read: " + err.Error()})
	}
	return o
}
