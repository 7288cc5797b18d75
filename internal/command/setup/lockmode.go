package setup

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// writableLocks says which roots get lockfile = "writable". Its zero value is for none.
type writableLocks struct {
	reason   string
	patterns []rootPattern // nil if it is for every root
}

// chooseWritable finds the roots that are run with a plain init. A flag decides, and then pipelines and scripts.
// Where those do not tell, a root whose lock file git ignores can be run in no other way.
func chooseWritable(g *gather.Gatherer, top string, roots []*facts.Root) writableLocks {
	switch g.Flags.Lockfile {
	case lockfile.Writable:
		return writableLocks{reason: "--lockfile says so"}
	case lockfile.ReadOnly:
		return writableLocks{}
	}
	isIgnored := func(r *facts.Root) bool { return r.Lock.Ignored != nil }
	expectsLock := func(r *facts.Root) bool { return !r.Library && !isIgnored(r) }
	if slices.ContainsFunc(roots, isIgnored) && !slices.ContainsFunc(roots, expectsLock) {
		return writableLocks{reason: "git ignores the lock files"}
	}
	if at, found := pipeline.PlainInit(g.Workspace.Tree, top, g.Finder.Repository(top).Dirs()); found {
		reason := fmt.Sprintf("%s:%d runs init without -lockfile=readonly", workspace.Rel(top, at.Filename), at.Line)
		return writableLocks{reason: reason}
	}
	dirs, ignored := make([]string, len(roots)), make([]bool, len(roots))
	for i, r := range roots {
		dirs[i], ignored[i] = r.Dir, isIgnored(r)
	}
	if patterns := patternsFor(top, dirs, ignored); len(patterns) > 0 {
		return writableLocks{"git ignores the lock files there", patterns}
	}
	return writableLocks{}
}

// write adds the top-level key, or the root blocks.
func (w writableLocks) write(f *hclWriter) {
	if w.reason == "" {
		return
	}
	key := "lockfile = " + quote(string(lockfile.Writable))
	f.blank()
	f.comment("The verdicts are those of a plain init, since " + w.reason + ".")
	if w.patterns == nil {
		f.linef("%s", key)
	}
	for _, p := range w.patterns {
		f.linef("root %s { %s }", p.label(), key)
	}
}

// describe returns the setting for the command's output.
func (w writableLocks) describe() string {
	where := ""
	if w.patterns != nil {
		where = " in " + text.Count(len(w.patterns), "root block")
	}
	return "lockfile: writable" + where + ", for a plain init (" + w.reason + ")"
}
