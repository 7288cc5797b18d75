package fix

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/atomicfile"
	"github.com/lockaudit/lockaudit/internal/workspace"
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
	Written bool     `json:"written"`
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

// skip spares a library all but a failed look-up, as an audit does: no engine has to accept it.
func (result *ModuleResult) skip(r *facts.Root) {
	add := func(s Skipped) {
		if !slices.Contains(result.Skipped, s) {
			result.Skipped = append(result.Skipped, s)
		}
	}
	for _, f := range r.Graph.Faults {
		if !r.Library {
			add(Skipped{Refused, f.Message, cmp.Or(f.Hint, "see what lockaudit check --online says of it"), r.Site(f.Module, f.Pos).Own})
		}
	}
	for _, g := range r.Gaps() {
		if g.Kind == report.LookupFailed || g.Kind != report.EngineVersion && !r.Library {
			add(Skipped{Unanswered, g.Reason, g.Remedy, g.Location})
		}
	}
}

func (result *ModuleResult) write(a *audit.Audit, old *audit.ModuleLock, roots []*facts.Root) error {
	lock := new(modules.Lock)
	for _, r := range roots {
		lock.Record(r.Graph)
	}
	if !a.Covers(path.Dir(old.Name)) || slices.ContainsFunc(roots, mayCallMore) {
		lock.Fill(old.Content)
	}
	now := maps.Collect(lock.All())
	l := ModuleLock{Path: workspace.Rel(roots[0].WorkDir, old.Name), Calls: len(now), Changes: moduleChanges(old.Content, lock)}
	if content := lock.Bytes(); old.Content == nil && len(now) > 0 || old.Content != nil && !bytes.Equal(content, old.Content.Bytes()) {
		l.Written = true
		if err := atomicfile.Write(a.Path(old.Target), inLineEndsOf(old.Source, content)); err != nil {
			return fmt.Errorf("cannot write %s: %w", l.Path, err)
		}
	}
	result.Locks = append(result.Locks, l)
	return nil
}

// mayCallMore reports whether a root may use a record that this run did not reach.
// A module with neither a copy nor a record does not count: no audit can get past it to a record below.
func mayCallMore(r *facts.Root) bool {
	return r.Unread != nil || len(r.Graph.Faults) > 0 ||
		slices.ContainsFunc(r.Graph.Gaps, func(g modules.Gap) bool { return g.Kind != modules.NotInstalled })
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
