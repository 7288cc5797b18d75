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

// ignores finds the ignores of the policy's rules. Package judge applies them to findings. They are needed here too,
// since a source that a team has made an exception for must be fetched, and may be chosen.
type ignores struct {
	ws     *workspace.Workspace
	blocks []config.Ignore
	now    time.Time

	comments   once.Map[string, []config.Ignore] // by file
	exceptions sync.Map                          // a set, with keys of the type exception
}

// exception is a source that one root may fetch, though it is not allowed.
type exception struct {
	dir     string
	address policy.Address
}

// mark returns the violation of a use, with whether an ignore covers it.
func (s *ignores) mark(r *facts.Root, use facts.Use, found *policy.Violation) facts.Violation {
	return facts.Violation{Violation: found, Use: use, Ignored: s.cover(r, use, found)}
}

// cover reports whether an ignore that has not expired covers the violation of a use.
func (s *ignores) cover(r *facts.Root, use facts.Use, found *policy.Violation) bool {
	site := siteOf(r, facts.Violation{Violation: found, Use: use})
	covers := func(i config.Ignore) bool { return i.Rule == found.Kind.Rule() && !i.Expired(s.now) && i.Covers(site) }
	hasComment := func(pos diag.Span) bool { return slices.ContainsFunc(s.commentsIn(pos.Filename), covers) }
	return slices.ContainsFunc(s.blocks, covers) ||
		slices.ContainsFunc(site.Lines, hasComment) || slices.ContainsFunc(site.Calls, hasComment)
}

// siteOf returns the lines that the finding for a violation will show, and the calls that lead there.
// It leaves out the lines of a downloaded module, whose own comments must not get it past the policy.
func siteOf(r *facts.Root, violation facts.Violation) config.Site {
	site := config.Site{Root: r.Dir}
	if e := violation.Entry(); e != nil {
		site.Lines = append(site.Lines, facts.VersionOf(e))
	}
	m, pos := violation.Line()
	if m == nil {
		return site
	}
	if r.Site(m, pos).Downloaded() {
		pos = m.OwnCall().Pos
	}
	site.Lines = append(site.Lines, pos)
	for ; m.Via != nil; m = m.Via.Caller {
		if !r.Site(m.Via.Caller, m.Via.Pos).Downloaded() {
			site.Calls = append(site.Calls, m.Via.Pos)
		}
	}
	return site
}

// commentsIn returns the ignore comments of a file that has been read.
func (s *ignores) commentsIn(file string) []config.Ignore {
	src, annotated := s.ws.AnnotatedFile(file)
	if !annotated {
		return nil
	}
	return s.comments.Get(file, func() []config.Ignore {
		// A malformed comment ends the run when its facts are collected.
		found, _ := config.Comments(file, file, src, rules.Names())
		return found
	})
}

// ForbidsFetch reports whether the policy keeps a root from fetching a module.
func (v *Vetter) ForbidsFetch(r *facts.Root, s source.Handle) bool {
	if v.HasNoPolicy() {
		return false
	}
	key := callKey{source: s}
	sel := v.calls.Get(key, key.selection)
	if sel.local || v.policies.OnSource(sel.address) == nil {
		return false
	}
	_, excepted := v.ignores.exceptions.Load(exception{r.Dir, sel.address})
	return !excepted
}

// AllowIgnoredCalls permits fetching the modules that the policy forbids, where an ignore covers the call.
// It reports whether there were any, in which case the graph has to be built again.
func (v *Vetter) AllowIgnoredCalls(r *facts.Root, g *modules.Graph) (some bool) {
	if v.HasNoPolicy() {
		return false
	}
	for _, m := range g.Modules {
		for _, call := range m.Calls {
			if !v.ForbidsFetch(r, call.Source) {
				continue
			}
			use := facts.Use{Call: call}
			address := v.selectionOf(use).address
			if v.ignores.cover(r, use, v.policies.OnSource(address)) {
				v.ignores.exceptions.Store(exception{r.Dir, address}, true)
				some = true
			}
		}
	}
	return some
}
