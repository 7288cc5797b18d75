// Package lockmodules writes the module lock, which records what each call to a remote module resolves to.
package lockmodules

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/rewrite"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/graph/modlock"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/atomicfile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

// Result is what became of each module lock. A repository has a single module lock, unless some folders keep their own.
type Result struct {
	Locks   []Lock    `json:"locks"`
	Skipped []Skipped `json:"skipped"`
}

// Lock is what became of one module lock file.
type Lock struct {
	Path    string   `json:"path"`
	Written bool     `json:"written"`
	Calls   int      `json:"calls"`
	Changes []string `json:"changes"`
}

// Skipped is a reason why some calls have no record.
type Skipped struct {
	Status   rewrite.Status  `json:"status"`
	Reason   string          `json:"reason"`
	Remedy   string          `json:"remedy"`
	Location report.Location `json:"location"`
}

// Run records the remote calls of the roots that are asked for. g must have been opened online.
func Run(ctx context.Context, g *gather.Gatherer) (*Result, error) {
	roots, err := g.Roots(ctx, g.Choose)
	if err != nil {
		return nil, err
	}
	result := new(Result)
	var locks []*gather.ModuleLock
	users := map[*gather.ModuleLock][]*facts.Root{}
	for _, r := range roots {
		lock, _ := g.Graphs.ModuleLock(r.Dir) // a damaged module lock has already made Roots fail
		if users[lock] == nil {
			locks = append(locks, lock)
		}
		users[lock] = append(users[lock], r)
		result.skip(r)
	}
	for _, lock := range locks {
		dir := path.Dir(lock.Name)
		if err := result.write(g.Workspace.Disk, lock, users[lock], g.Finder.Repository(dir).Covers(roots, dir)); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// skip notes why any of a root's calls could not be recorded.
// For a library it notes only failed look-ups, as an audit does, since Terraform or OpenTofu never has to accept a library by itself.
func (result *Result) skip(r *facts.Root) {
	add := func(s Skipped) {
		if !slices.Contains(result.Skipped, s) {
			result.Skipped = append(result.Skipped, s)
		}
	}
	for _, f := range r.Graph.Faults {
		if !r.Library {
			add(Skipped{rewrite.Refused, f.Message, cmp.Or(f.Hint, rewrite.SeeCheck), r.Site(f.Module, f.Pos).Own})
		}
	}
	for _, g := range r.Gaps() {
		if g.Kind == report.LookupFailed || g.Kind != report.EngineVersion && !r.Library {
			add(Skipped{rewrite.Unanswered, g.Reason, g.Remedy, g.Location})
		}
	}
}

// write records the calls of some roots. The file's other records stay, unless these are all the roots that use the file.
func (result *Result) write(disk workspace.Disk, old *gather.ModuleLock, roots []*facts.Root, allRoots bool) error {
	lock := new(modlock.Lock)
	for _, r := range roots {
		r.Graph.RecordInto(lock)
	}
	if !allRoots || slices.ContainsFunc(roots, facts.MayHideCalls) { // a record that this run did not reach may still be in use
		lock.Fill(old.Content)
	}
	now := maps.Collect(lock.All())
	l := Lock{Path: workspace.Rel(roots[0].WorkDir, old.Name), Calls: len(now), Changes: changesBetween(old.Content, lock)}
	if content := lock.Bytes(); old.Content == nil && len(now) > 0 || old.Content != nil && !bytes.Equal(content, old.Content.Bytes()) {
		l.Written = true
		if err := atomicfile.Write(disk.Path(old.Target), syntax.InLineEndsOf(old.Source, content)); err != nil {
			return fmt.Errorf("cannot write %s: %w", l.Path, err)
		}
	}
	result.Locks = append(result.Locks, l)
	return nil
}

func changesBetween(old, lock *modlock.Lock) []string {
	resolved := func(p *modlock.Record) string {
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

// Has reports whether any call was skipped with the given status.
func (result *Result) Has(status rewrite.Status) bool {
	return slices.ContainsFunc(result.Skipped, func(s Skipped) bool { return s.Status == status })
}
