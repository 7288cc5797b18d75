package fix

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/atomicfile"
	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
	"github.com/lockaudit/lockaudit/internal/tree"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// ModuleResult is what became of each module lock. A repository has one, unless folders in it keep their own.
type ModuleResult struct {
	Locks   []ModuleLock `json:"locks"`
	Skipped []Skipped    `json:"skipped"`
}

// ModuleLock is one file.
type ModuleLock struct {
	Path    string   `json:"path"`
	Status  Status   `json:"status"`
	Calls   int      `json:"calls"`
	Changes []string `json:"changes"`
}

// Skipped is a reason why some calls have no record.
type Skipped struct {
	Status   Status          `json:"status"`
	Reason   string          `json:"reason"`
	Remedy   string          `json:"remedy"`
	Location report.Location `json:"location"`
}

// LockModules records the remote calls of an audit that was run online.
func LockModules(a *audit.Audit) (*ModuleResult, error) {
	result := new(ModuleResult)
	var locks []*audit.ModuleLock
	users := map[*audit.ModuleLock][]*facts.Root{}
	for _, r := range a.Roots {
		lock := a.ModuleLock(r)
		if users[lock] == nil {
			locks = append(locks, lock)
		}
		users[lock] = append(users[lock], r)
		result.skip(r)
	}
	for _, lock := range locks {
		if err := result.write(a, lock, users[lock]); err != nil {
			return nil, err
		}
	}
	return result, nil
}

func (result *ModuleResult) skip(r *facts.Root) {
	add := func(s Skipped) {
		if !slices.Contains(result.Skipped, s) {
			result.Skipped = append(result.Skipped, s)
		}
	}
	for _, f := range r.Graph.Faults {
		add(Skipped{Refused, f.Message, cmp.Or(f.Hint, "see what lockaudit check --online says of it"), r.Site(f.Module, f.Pos).Own})
	}
	for _, g := range r.Gaps() {
		if g.Kind != report.EngineVersion {
			add(Skipped{Unanswered, g.Reason, g.Remedy, g.Location})
		}
	}
}

func (result *ModuleResult) write(a *audit.Audit, old *audit.ModuleLock, roots []*facts.Root) error {
	lock := new(modules.Lock)
	for _, r := range roots {
		lock.Record(r.Graph)
	}
	// A record may serve a root that was not asked for, or a part of one that was not seen.
	if !a.Covers(path.Dir(old.Name)) || slices.ContainsFunc(roots, func(r *facts.Root) bool { return !r.Whole() }) {
		lock.Fill(old.Content)
	}
	now := maps.Collect(lock.All())
	l := ModuleLock{Path: tree.Rel(roots[0].WorkDir, old.Name), Status: Unchanged, Calls: len(now), Changes: moduleChanges(old.Content, lock)}
	if content := lock.Bytes(); old.Content == nil && len(now) > 0 || old.Content != nil && !bytes.Equal(content, old.Content.Bytes()) {
		l.Status = Mended
		if err := atomicfile.Write(a.Path(old.Target), inLineEndsOf(old.Source, content)); err != nil {
			return fmt.Errorf("cannot write %s: %w", l.Path, err)
		}
	}
	result.Locks = append(result.Locks, l)
	return nil
}

func moduleChanges(old, lock *modules.Lock) []string {
	resolved := func(p *modules.Package) string {
		return cmp.Or(p.Version, fmt.Sprintf("%.12s", cmp.Or(p.Commit, p.Hash)))
	}
	var changes []string
	gone := maps.Collect(old.All())
	for call, now := range lock.All() {
		switch was := gone[call]; {
		case was == nil:
			changes = append(changes, fmt.Sprintf("recorded %s as %s", call, resolved(now)))
		case resolved(was) != resolved(now):
			changes = append(changes, fmt.Sprintf("moved %s from %s to %s", call, resolved(was), resolved(now)))
		case was.Hash != now.Hash:
			changes = append(changes, fmt.Sprintf("recorded other content for %s, still at %s", call, resolved(now)))
		}
		delete(gone, call)
	}
	for _, call := range slices.Sorted(maps.Keys(gone)) {
		changes = append(changes, "dropped "+call+", which nothing calls")
	}
	return changes
}

// Has reports whether any call was skipped with a status.
func (result *ModuleResult) Has(status Status) bool {
	return slices.ContainsFunc(result.Skipped, func(s Skipped) bool { return s.Status == status })
}

// Draw lists the changes, and what could not be recorded.
func (result *ModuleResult) Draw(page *screen.Page) {
	for _, l := range result.Locks {
		for _, change := range l.Changes {
			page.Linef("%s", change)
		}
	}
	said := map[string]bool{}
	for _, s := range result.Skipped {
		if !said[s.Reason] && len(said) < mostSkipped {
			page.Break()
			page.Line(screen.Span{Style: screen.Yellow, Text: "not recorded"}, screen.Span{Text: ": " + s.Reason})
			page.Linef("  %s", s.Location)
			page.Linef("  remedy: %s", s.Remedy)
			said[s.Reason] = true
		}
	}
	page.Break()
	for _, l := range result.Locks {
		line := fmt.Sprintf("%s holds %s, %s.", l.Path, text.Count(l.Calls, "remote call"), map[Status]string{Mended: "and was written", Unchanged: "and is as it was"}[l.Status])
		if l.Calls == 0 && l.Status == Unchanged {
			line = "No remote call was recorded, so " + l.Path + " was not written."
		}
		if n := len(result.Skipped); n > 0 {
			line += fmt.Sprintf(" Something is not recorded in %s (--format json lists them).", text.Count(n, "place"))
		}
		page.Line(screen.Span{Style: screen.Bold, Text: line})
	}
}

const mostSkipped = 10
