package terragrunt

import (
	"cmp"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// draft is a file that Terragrunt is asked to generate, and that the engine would read.
type draft struct {
	what     string // names the draft's block in messages
	pos      diag.Span
	name     string // relative to the working directory
	ifExists string
	unsigned bool
	removes  bool // the block is disabled, and removes any file of this name
	optional bool // the block may be disabled, but writes only a backend, and so matters only if it replaces a file

	file         string      // holds the text, with its holes filled in; "" if none of the text can be used
	lines        []diag.Span // where each line of file was written, as in [holes.Page]
	callsModules bool
	outcome      Outcome      // counts only if the draft is written
	doubt        *trace.Doubt // the reason for the first hole in the text
}

// The values of if_exists.
const (
	overwrite    = "overwrite"
	overwriteOwn = "overwrite_terragrunt"
	skip         = "skip"
	refuse       = "error"
)

// giveUp makes the layout drop both the draft's own file and any file that the draft may replace.
func (d *draft) giveUp(gap Gap) {
	d.file, d.ifExists = "", overwrite
	d.lose(gap)
}

// lose notes that the file's text is not known.
// A variables file leaves no gap, because its values matter only if a module's source uses one of them.
func (d *draft) lose(gap Gap) {
	if filename.Of(d.name).Kind == filename.Values {
		d.doubt = cmp.Or(d.doubt, &trace.Doubt{What: "what " + d.what + " writes", Pos: d.pos})
		return
	}
	d.outcome.hide(d.sightWithout(), gap)
}

// sightWithout returns how much can be concluded if the draft's text is not known.
func (d *draft) sightWithout() Visibility {
	if filename.Of(d.name).Override() {
		return Blind
	}
	return Partial
}

// clash returns the fault of a draft that meets a file which it may not touch.
func (d *draft) clash() diag.Diagnostic {
	if d.removes {
		return refusal.WouldRemove(d.pos, d.what, d.name)
	}
	return refusal.WouldReplace(d.pos, d.what, d.name)
}
