package terragrunt

import (
	"errors"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Outcome says how far a unit could be put together.
type Outcome struct {
	Sight  Sight
	Gaps   []Gap
	Faults []syntax.Problem // the mistakes on which Terragrunt stops
}

// Sight says how much can be concluded from the files that were seen.
type Sight int

// Each sight allows fewer conclusions than the one before it.
const (
	Whole   Sight = iota
	Partial       // something unseen may be added to the files
	Unnamed       // the addition may be an entry of required_providers, so a name without an entry may mean any provider
	Blind         // anything in the files may be replaced
)

// Gap is a part of a unit that could not be seen.
type Gap struct {
	Pos    syntax.Span
	Reason string
}

// gapIn returns the gap that a doubt leaves in the part of a unit which what names.
func gapIn(what string, d *trace.Doubt) Gap { return Gap{d.Pos, what + " depends on " + d.What} }

func (o *Outcome) hide(sight Sight, gap Gap) {
	if o.Sight = max(o.Sight, sight); !slices.Contains(o.Gaps, gap) {
		o.Gaps = append(o.Gaps, gap)
	}
}

func (o *Outcome) refuse(fault syntax.Problem) { o.Sight, o.Faults = Blind, append(o.Faults, fault) }

func (o *Outcome) add(other Outcome) {
	o.Sight, o.Faults = max(o.Sight, other.Sight), append(o.Faults, other.Faults...)
	for _, gap := range other.Gaps {
		o.hide(other.Sight, gap)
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
		o.refuse(broken.Problem)
	} else {
		o.hide(Blind, Gap{syntax.Start(name), path.Base(name) + " is not read: " + err.Error()})
	}
	return o
}
