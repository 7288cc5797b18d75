package terragrunt

import (
	"path"
	"regexp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/holes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// writer turns the text of a draft into a file that the rest of lockaudit can read. It is safe for concurrent use.
// The file is mounted in memory, and units that generate the same text share it, so that it is parsed only once.
type writer struct {
	tree  *workspace.Tree
	files once.Map[generated, string]
}

type generated struct{ name, text string }

var moduleBlock = regexp.MustCompile(`(?m)^\s*module\s|"module"\s*:`)

// write gives a draft its file, or else the reason why it has none.
func (w *writer) write(d *draft, text trace.Text) {
	if path.Base(d.name) == filename.Lock {
		d.copyLock(text)
	} else if filled, usable := d.fillHoles(text); usable {
		d.file, d.callsModules = w.mount(d.name, filled), moduleBlock.MatchString(filled)
	}
}

func (w *writer) mount(name, text string) string {
	return w.files.Get(generated{name, text}, func() string {
		folder := workspace.NewMemory()
		folder.Put(path.Base(name), 0, []byte(text))
		return path.Join(w.tree.Mount(folder), path.Base(name))
	})
}

// copyLock accepts a generated lock file only if it is a copy of a file, because only a real file can be blamed and
// mended.
func (d *draft) copyLock(text trace.Text) {
	last := text[len(text)-1]
	if len(text) <= 2 && text.Doubt() == nil && last.Flows && last.Pos.Line == 1 && last.Pos.Column == 1 {
		d.file = last.Pos.Filename
	} else if doubt := text.Doubt(); doubt != nil {
		d.outcome.hide(Whole, gapIn(d.what, doubt))
	} else {
		d.outcome.hide(Whole, Gap{Pos: d.pos, Reason: d.what + " writes the lock file, and not as a copy of one"})
	}
}

// fillHoles returns text for the engine's parser, without the parts that a hole could make untrue.
func (d *draft) fillHoles(t trace.Text) (text string, usable bool) {
	page := holes.LayOut(t)
	d.lines, d.doubt = page.Lines, t.Doubt()
	if d.doubt == nil {
		return page.Text, true
	}
	if i := slices.IndexFunc(t, func(p trace.Piece) bool {
		return tgconfig.LacksFile(p.Doubt)
	}); i >= 0 && !d.optional {
		d.lose(gapIn(d.what, t[i].Doubt)) // the hole may be harmless, but Terragrunt does not get past it
		return "", false
	}
	switch name := filename.Of(d.name); {
	case name.Kind != filename.Config:
	case !name.JSON:
		return d.mend(page)
	case page.IsHarmlessJSON():
		return page.Text, true
	}
	d.lose(gapIn(d.what, d.doubt))
	return "", false
}

// sights says how much can still be concluded beside a hole that does some harm.
var sights = map[holes.Harm]Visibility{holes.Dependency: Partial, holes.Requirement: Unnamed}

// mend is the part of [draft.fillHoles] for a configuration in native syntax.
func (d *draft) mend(page holes.Page) (text string, usable bool) {
	text, risks, parses := page.Mend()
	switch {
	case !parses:
		d.lose(gapIn(d.what, d.doubt))
		return "", false
	case risks != nil && filename.Of(d.name).Override():
		// If a part of an override were taken out, the settings that this part replaces would seem to count.
		d.lose(gapIn(d.what, risks[0].Doubt))
		return "", false
	}
	for _, risk := range risks {
		d.outcome.hide(sights[risk.Harm], gapIn(d.what, risk.Doubt))
	}
	return text, true
}
