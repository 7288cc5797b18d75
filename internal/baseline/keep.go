package baseline

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// rootKeeper makes discovery keep the commit's roots and committed files. Without it, a change could take a root out of
// the audit while it breaks that root.
type rootKeeper struct {
	*sides
	folders *folderHistory
}

// overrideThen edits the settings of discovery for the commit, so that it excludes only what both config files do.
func (k rootKeeper) overrideThen(s *discover.Settings) { s.Excludes = k.gate.Excludes }

// overrideNow edits the settings of discovery for the working tree. The change can then not exclude a root, make a
// library of it, make its lock writable, replace a committed file with a stand-in, or make a private file public.
func (k rootKeeper) overrideNow(s *discover.Settings) {
	s.Excludes = k.excludes
	s.Role = k.role
	s.WasPrivate = func(file string) bool { return k.then.Finder.IsPrivate(file) }
	configured := s.Inputs
	s.Inputs = func(dir string) pipeline.Inputs {
		in := k.withoutMaskingStandIns(dir, configured(dir))
		in.Lockfile = cmp.Or(k.now.Flags.Lockfile, k.gate.Lockfile(dir, k.folders.nameThen))
		return in
	}
}

// excludes reports whether both config files exclude a folder, and it is not a root that the change has moved there.
func (k rootKeeper) excludes(dir string) bool { return k.gate.Excludes(dir) && !k.isMovedRoot(dir) }

// isMovedRoot reports whether the commit audits a folder as a root under another name.
// A move into a place that the config file silences must hide no more than a new setting does.
func (k rootKeeper) isMovedRoot(dir string) bool {
	from, moved := k.folders.movedFrom()[dir]
	return moved && !k.gate.Excludes(from) && k.folders.wasRoot(from)
}

// role returns the role that a folder is given in a review: the one that the config files agree on, or else that of a
// root if it was one and has not become a part of other roots. A module that only loses its callers is a library.
// It returns "" to leave the folder to discovery.
func (k rootKeeper) role(dir string) pipeline.Role {
	stated := k.gate.Role(dir, k.folders.nameThen)
	if stated == pipeline.Root || stated == pipeline.Library && !k.isMovedRoot(dir) {
		return stated
	}
	was := k.folders.nameThen(dir)
	then := k.then.Finder.Folder(was)
	if !then.MayBeRoot() {
		return ""
	}
	switch e, wasEntry := k.folders.entryThen(was); {
	case wasEntry && !e.Library && !k.withoutBase.Repository(dir).IsPartOfOtherRoots(dir):
		return pipeline.Root
	case !wasEntry && k.withoutBase.Folder(dir).AddsNoSignOfARoot(then) && k.withoutBase.Repository(dir).HasRoot(dir):
		return pipeline.Library
	}
	return ""
}

// isKept reports whether a root is audited only because the commit has it, and a run without --base would miss it.
func (k rootKeeper) isKept(s facts.Setup) bool {
	if s.Library || len(k.now.Request.Roots) > 0 {
		return false
	}
	if _, isCertain := k.now.Finder.Folder(s.Dir).CertainRoot(); isCertain || s.Kind == facts.TerragruntUnit {
		// This needs no reading of the rest of the repository.
		return k.gate.Head.Excludes(s.Dir) || k.gate.Head.For(s.Dir).Role == pipeline.Library
	}
	return !k.withoutBase.Repository(s.Dir).HasRoot(s.Dir) && k.now.Finder.Repository(s.Dir).HasRoot(s.Dir)
}

// masks reports whether the change brings a stand-in that would take the place of a committed file in dir.
func (k rootKeeper) masks(dir, name, standIn string) bool {
	if k.gate.Base.For(dir).StandIns[name] != "" || k.gate.Base.For(k.folders.nameThen(dir)).StandIns[name] != "" {
		return false
	}
	file := path.Join(dir, name)
	target, err := k.now.Workspace.Real(file)
	return err == nil && target != standIn && !k.withoutBase.Repository(dir).Ignores(file)
}

// withoutMaskingStandIns returns a root's inputs without the new stand-ins that would take the place of committed
// files, so that the change is judged by those files.
func (k rootKeeper) withoutMaskingStandIns(dir string, in pipeline.Inputs) pipeline.Inputs {
	if len(in.StandIns) == 0 {
		return in
	}
	in.StandIns = maps.Clone(in.StandIns)
	maps.DeleteFunc(in.StandIns, func(name, standIn string) bool { return k.masks(dir, name, standIn) })
	if len(in.StandIns) == 0 {
		in.StandIns = nil // an empty map would say that a unit's hooks add no file
	}
	return in
}

// standInLoosenings returns a loosening for each name of a committed file that a new stand-in would mask.
func (k rootKeeper) standInLoosenings(roots []*facts.Root) (found []config.Loosening) {
	maskedIn := map[string][]string{}
	for _, r := range roots {
		for name, standIn := range k.gate.Head.For(r.Dir).StandIns {
			if !r.Library && k.masks(r.Dir, name, standIn) {
				maskedIn[name] = append(maskedIn[name], r.Path())
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(maskedIn)) {
		words := fmt.Sprintf("has a stand-in for %s, which is committed in %s", name, text.Some(maskedIn[name], 3))
		found = append(found, k.gate.Loosening("generated", words))
	}
	return found
}
