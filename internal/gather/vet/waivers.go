package vet

import (
	"slices"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// waivers are the ignores of the policy's rules. Package judge applies them to findings.
// They are needed here too, since an exception that a team has made must also be fetched, and may be chosen.
type waivers struct {
	ws     *workspace.Workspace
	blocks []config.Ignore
	now    time.Time

	comments once.Map[string, []config.Ignore] // by file
	released sync.Map                          // a set of exceptions
}

// exception is a source that one root may fetch, though it is not allowed.
type exception struct {
	dir     string
	address policy.Address
}

func (w *waivers) mark(r *facts.Root, o facts.Violation) facts.Violation {
	o.Waived = w.cover(r, o)
	return o
}

func (w *waivers) cover(r *facts.Root, o facts.Violation) bool {
	holds := func(i config.Ignore) bool { return i.Rule == o.Kind.Rule() && !i.Expired(w.now) }
	shown, leading := linesOf(r, o)
	for _, block := range w.blocks {
		if holds(block) && (block.CoversPath(r.Dir) || slices.ContainsFunc(shown, func(pos diag.Span) bool {
			return block.CoversPath(pos.Filename)
		})) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(shown, leading), func(pos diag.Span) bool {
		return slices.ContainsFunc(w.commentsIn(pos.Filename), func(i config.Ignore) bool {
			return holds(i) && i.CoversLine(pos.Filename, pos.Line)
		})
	})
}

// linesOf returns the lines that the finding for an objection shows, and the calls that lead there.
// It leaves out the lines of a downloaded module, which must not excuse itself.
func linesOf(r *facts.Root, o facts.Violation) (shown, leading []diag.Span) {
	if e := o.Entry(); e != nil {
		shown = append(shown, facts.VersionOf(e))
	}
	m, pos := o.Line()
	if m == nil {
		return shown, nil
	} else if r.Site(m, pos).Downloaded() {
		pos = m.OwnCall().Pos
	}
	for ; m.Via != nil; m = m.Via.Caller {
		if !r.Site(m.Via.Caller, m.Via.Pos).Downloaded() {
			leading = append(leading, m.Via.Pos)
		}
	}
	return append(shown, pos), leading
}

func (w *waivers) commentsIn(file string) []config.Ignore {
	src, annotated := w.ws.AnnotatedFile(file)
	if !annotated {
		return nil
	}
	return w.comments.Get(file, func() []config.Ignore {
		// A malformed comment ends the run when its facts are collected.
		found, _ := config.Comments(file, file, src, rules.Names())
		return found
	})
}

// Bars reports whether a root may not fetch a module.
func (v *Vetter) Bars(r *facts.Root, s source.Ref) bool {
	if v.Idle() {
		return false
	}
	key := callKey{source: s}
	p := v.calls.Get(key, key.pick)
	if p.local || v.policies.OnSource(p.address) == nil {
		return false
	}
	_, released := v.waivers.released.Load(exception{r.Dir, p.address})
	return !released
}

// Release lifts [Vetter.Bars] from the calls in a root's graph that an ignore covers.
// It reports whether there were any, in which case the graph has to be built again.
func (v *Vetter) Release(r *facts.Root, g *modules.Graph) (some bool) {
	if v.Idle() {
		return false
	}
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			if !v.Bars(r, call.Source) {
				continue
			}
			use := facts.Use{Call: call}
			if address := v.pickOf(use).address; v.waivers.cover(r,
				facts.Violation{Violation: v.policies.OnSource(address), Use: use}) {
				v.waivers.released.Store(exception{r.Dir, address}, true)
				some = true
			}
		}
	}
	return some
}
