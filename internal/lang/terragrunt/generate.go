package terragrunt

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/holes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// removals maps each if_disabled that removes a file to the if_exists that may touch the same files.
var removals = map[string]string{"remove": overwrite, "remove_terragrunt": overwriteOwn}

// readDrafts returns the files of the generate blocks and of remote_state, in the order in which they are laid.
func readDrafts(c *tgconfig.Config, w *writer) (drafts []*draft, o Outcome) {
	blocks, obstacle := c.Generate()
	if obstacle != nil {
		o = blockedBy(obstacle, "generate")
	}
	add := func(what string, b tgconfig.Setting) *draft {
		d, outcome := readDraft(what, b)
		o.add(outcome)
		if d != nil {
			drafts = append(drafts, d)
		}
		return d
	}
	for _, label := range slices.Sorted(maps.Keys(blocks)) {
		if d := add(fmt.Sprintf("generate %q", label), blocks[label]); d != nil && d.outcome.isClear() && !d.removes {
			w.write(d, contents(blocks[label], d.unsigned))
		}
	}
	giveUpRivals(drafts)
	// remote_state writes only a backend, so an unknown path is taken to replace no file.
	if file := c.RemoteState().Get("generate"); file.IsSet() && file.Doubt() == nil {
		if d := add("remote_state", file); d != nil {
			w.write(d, backend(file))
		}
	}
	return drafts, o
}

// readDraft returns a block's draft, still without its text, and what the block means for the unit in any layout.
// The draft is nil if the block changes no file that the engine reads, or if its place in the working directory is not
// known.
func readDraft(what string, b tgconfig.Setting) (d *draft, o Outcome) {
	d = &draft{
		what: what, pos: b.Pos, unsigned: b.Get("disable_signature").Is("true"), removes: b.Get("disable").Is("true"),
	}
	ifDisabled, _ := b.Get("if_disabled").Text()
	o.object(invalidChoices(what, b)...)
	if o.Faults != nil {
		o.Visibility = Blind
		return nil, o
	}
	if d.removes && removals[ifDisabled] == "" {
		return nil, o
	}
	target := b.Get("path")
	name, _ := target.Text()
	d.name = path.Clean(name)
	switch {
	case target.Doubt() != nil:
		if mayNameEngineFile(trace.On(target.Value)) {
			o.hide(Blind, gapIn("the path of "+what, target.Doubt()))
		}
		return nil, o
	case !filename.ReadByEngine(d.name):
		return nil, o
	case path.IsAbs(d.name):
		o.hide(d.sightWithout(),
			Gap{Pos: d.pos, Reason: what + " writes to an absolute path, from where a later run may copy the file"})
		return nil, o
	}
	d.ifExists, _ = b.Get("if_exists").Text()
	if d.removes {
		d.ifExists = removals[ifDisabled]
	}
	if doubt := cmp.Or(b.Get("disable").Doubt(), b.Get("if_exists").Doubt()); doubt != nil {
		d.giveUp(gapIn("whether "+what+" is written", doubt))
		d.optional = doubt.Failure == "" && holes.LayOut(contents(b, true)).IsOnlyBackend()
	}
	return d, o
}

// invalidChoices returns the faults in if_exists and if_disabled, which Terragrunt reads even in a disabled block.
func invalidChoices(what string, b tgconfig.Setting) (faults []diag.Diagnostic) {
	if ifExists := b.Get("if_exists"); ifExists.Doubt() == nil &&
		!slices.ContainsFunc([]string{overwrite, overwriteOwn, skip, refuse}, ifExists.Is) {
		faults = append(faults, refusal.IfExists(b.Pos, what))
	}
	if choice, known := b.Get("if_disabled").Text(); known && choice != "" && choice != skip && removals[choice] == "" {
		faults = append(faults, refusal.IfDisabled(b.Pos, what))
	}
	return faults
}

// mayNameEngineFile judges a partly unknown path by the known text at its end.
func mayNameEngineFile(name trace.Text) bool {
	if len(name) == 0 {
		return true
	}
	ending := name[len(name)-1].Text
	return !strings.Contains(ending, ".") || ending == ".json" || ending == ".hcl" || filename.ReadByEngine(ending)
}

// giveUpRivals gives up the drafts that share a path, because Terragrunt writes them in no fixed order.
func giveUpRivals(drafts []*draft) {
	first := map[string]*draft{}
	for _, d := range drafts {
		if rival := first[d.name]; rival != nil && !d.removes {
			gap := Gap{
				Pos:    d.pos,
				Reason: fmt.Sprintf("%s and %s both write %s, in no fixed order", rival.what, d.what, d.name),
			}
			rival.giveUp(gap)
			d.giveUp(gap)
		} else if !d.removes {
			first[d.name] = d
		}
	}
}

// contents returns the text of a generate block below its signature.
// The signature is kept because it makes a generated JSON file invalid, as it does in a real run.
func contents(b tgconfig.Setting, unsigned bool) trace.Text {
	text, _ := trace.Of(b.Get("contents").Value, b.Pos)
	if unsigned {
		return text
	}
	prefix, ok := b.Get("comment_prefix").Text()
	if !ok {
		prefix = "# "
	}
	return append(trace.Text{{Text: prefix + Signature + "\n", Pos: b.Pos}}, text...)
}

// backend returns the text that remote_state generates, without the backend's settings, on which no finding depends.
func backend(file tgconfig.Setting) trace.Text {
	name, _ := file.Get("path").Text()
	if path.Ext(name) == ".json" {
		return trace.Text{{Text: `{"terraform": {"backend": {"any": {}}}}`, Pos: file.Pos}}
	}
	return trace.Text{{Text: "terraform {\n  backend \"any\" {}\n}\n", Pos: file.Pos}}
}
