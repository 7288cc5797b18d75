package baseline

import (
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

// hold makes discovery keep the commit's roots, so that a change cannot take a root out of the audit while it breaks
// it. Both sides exclude only what both config files exclude.
func (b *Base) hold() {
	b.then.Steer(func(guide *discover.Settings) { guide.Excludes = b.gate.Excludes })
	b.now.Steer(func(guide *discover.Settings) {
		guide.Excludes, guide.Role, guide.WasPrivate = b.excludes, b.role, b.then.Finder.IsPrivate
		guide.Inputs = b.withoutCoverings(guide.Inputs)
	})
}

func (b *Base) excludes(dir string) bool { return b.gate.Excludes(dir) && !b.isMovedRoot(dir) }

// isMovedRoot reports whether the commit audits a folder as a root under another name.
// A move into a place that the config file silences must hide no more than a new setting does.
func (b *Base) isMovedRoot(dir string) bool {
	from, moved := b.origins()[dir]
	return moved && !b.gate.Excludes(from) && b.wasRoot(from)
}

func (b *Base) role(dir string) pipeline.Role {
	if told := b.gate.Role(dir, b.origin); told == pipeline.Root || told == pipeline.Library && !b.isMovedRoot(dir) {
		return told
	}
	if was := b.origin(dir); b.then.Finder.Folder(was).MayBeRoot() && b.wasRoot(was) &&
		!b.unheld.Repository(dir).HandsOver(dir) {
		return pipeline.Root
	}
	return ""
}

func (b *Base) wasRoot(dir string) bool {
	e, found := b.entryAt(dir)
	return found && !e.Library
}

// isHeld reports whether a root is in the audit only because of [Base.hold].
func (b *Base) isHeld(r *facts.Root) bool {
	if r.Library || len(b.now.Request.Roots) > 0 {
		return false
	}
	if _, plain := b.now.Finder.Folder(r.Dir).PlainRoot(); plain || r.Kind == facts.TerragruntUnit {
		// Without reading the rest of the repository.
		return b.gate.Now.Excludes(r.Dir) || b.gate.Now.For(r.Dir).Role == pipeline.Library
	}
	return !b.unheld.Repository(r.Dir).HasRoot(r.Dir) && b.now.Finder.Repository(r.Dir).HasRoot(r.Dir)
}
