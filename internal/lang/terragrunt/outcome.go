package terragrunt

import (
	"errors"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Outcome says how far a unit could be put together.
type Outcome struct {
	Visibility Visibility
	Gaps       []Gap
	Faults     []diag.Diagnostic // the mistakes on which Terragrunt stops
}

// Visibility says how much can be concluded from the files that were seen.
type Visibility int

// Each sight allows fewer conclusions than the one before it.
const (
	Whole   Visibility = iota
	Partial            // something unseen may be added to the files
	// The addition may be an entry of required_providers, so a name without an entry may mean any provider.
	Unnamed
	Blind // anything in the files may be replaced
)

// Gap is a part of a unit that could not be seen.
type Gap struct {
	Pos    diag.Span
	Reason string
	Remedy string // "" if nothing particular can be said

	NeedsSetting bool // Remedy names a key of the config file

	refused bool // Terragrunt fails on what was not seen, so Reason is that of a fault
}

// gapIn returns the gap that a doubt leaves in the part of a unit which what names.
func gapIn(what string, d *trace.Doubt) Gap {
	if d.Failure != "" {
		return Gap{
			Pos:     d.Pos,
			Reason:  "Terragrunt cannot work out " + what + ": " + d.Failure,
			Remedy:  d.Remedy,
			refused: true,
		}
	}
	return Gap{Pos: d.Pos, Reason: what + " depends on " + d.What, Remedy: d.Remedy, NeedsSetting: d.NeedsSetting}
}

func (o *Outcome) hide(sight Visibility, gap Gap) {
	if gap.refused {
		o.refuse(diag.Diagnostic{Pos: gap.Pos, Message: gap.Reason, Hint: gap.Remedy})
	} else if o.Visibility = max(o.Visibility, sight); !slices.Contains(o.Gaps, gap) {
		o.Gaps = append(o.Gaps, gap)
	}
}

// refuse adds a fault that leaves the files in doubt.
func (o *Outcome) refuse(fault diag.Diagnostic) {
	o.Visibility = Blind
	o.object(fault)
}

// object adds a fault that changes no file, so that the unit's other findings still stand.
// Of two faults at one place the first is kept, since both have the same cause.
func (o *Outcome) object(faults ...diag.Diagnostic) {
	for _, fault := range faults {
		if !slices.ContainsFunc(o.Faults, func(other diag.Diagnostic) bool { return other.Pos == fault.Pos }) {
			o.Faults = append(o.Faults, fault)
		}
	}
}

func (o *Outcome) isClear() bool { return o.Gaps == nil && o.Faults == nil }

func (o *Outcome) add(other Outcome) {
	o.Visibility = max(o.Visibility, other.Visibility)
	o.object(other.Faults...)
	for _, gap := range other.Gaps {
		o.hide(other.Visibility, gap)
	}
}

// blockedBy returns the outcome of an obstacle in the part of a configuration which what names.
func blockedBy(obstacle *tgconfig.Obstacle, what string) (o Outcome) {
	if obstacle.Fault != nil {
		o.refuse(*obstacle.Fault)
	} else {
		o.hide(Blind, gapIn(what, obstacle.Doubt))
	}
	return o
}

// unusable returns the outcome of a file that cannot be read, or does not parse.
func unusable(err error, name string) (o Outcome) {
	if broken, ok := errors.AsType[*tgfile.SyntaxError](err); ok {
		o.refuse(broken.Diagnostic)
	} else {
		o.hide(Blind, Gap{Pos: diag.Start(name), Reason: path.Base(name) + " is not read: " + err.Error()})
	}
	return o
}
