package discover

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// role is what a folder turns out to be, once its callers are known. Its value is the word that the docs have for it.
type role string

const (
	calledModule role = "module"  // it is audited only as a part of other folders
	library      role = "library" // a module that is audited by itself, and needs no lock file
	root         role = "root"
	unit         role = "unit"     // a Terragrunt unit
	template     role = "template" // a library that is a generator's input, and is not read
	unbuilt      role = "gap"      // it stands for roots that a generator has yet to write
)

// candidate is a folder whose role is to be found.
type candidate struct {
	*Folder
	layout *layout
	called bool
}

// evidence is one thing that may be seen of a folder, with the role that follows from it.
type evidence struct {
	holds func(candidate) bool
	role  role
	words string
}

// evidenceTable decides every role. The first row that holds counts, and the last one always does.
var evidenceTable = []evidence{
	{candidate.hasOnlyStandIns, calledModule, "All its code stands in for files that the pipeline writes elsewhere"},
	{candidate.isStatedUnit, unit, "It has `role = \"root\"` in the config file, and a `terragrunt.hcl`"},
	{candidate.isStatedRoot, root, "It has `role = \"root\"` in the config file"},
	{candidate.awaitsGenerator, unbuilt, "It is a generator's project, whose roots have not been written"},
	{candidate.isGeneratorInput, template, "It is a generator's input"},
	{candidate.isStatedLibrary, library, "It has `role = \"library\"` in the config file"},
	{candidate.isCopiedByTerragrunt, calledModule, "A stack, a catalog or a `generate` block of Terragrunt copies it"},
	{candidate.isUnit, unit, "It has a `terragrunt.hcl` that is not only there for others to include"},
	{candidate.mayBeUnitSource, library, "It is a unit's `source`, or it has no lock file and a unit's may name it"},
	{candidate.liesBesideLikeRoots, root, "Nothing calls it, and it lies beside a root of its own shape"},
	{candidate.isScaffold, library, "It is in a scaffold that does not have all its lock files in git"},
	{candidate.isExampleWithIgnoredLock, library, "It is an example or a test, and git ignores its lock file"},
	{candidate.hasBackend, root, "It has a `backend` or `cloud` block"},
	{candidate.isLockedAndOnlyTried, root, "It has a lock file in git, and only examples and tests call it"},
	{candidate.isPartOfOthers, library, "Something calls it, or it is a parent of Terragrunt units"},
	{candidate.isModuleWithStrayLock, library, "It lies under `modules`, with a lock file and no `provider` block"},
	{candidate.isLocked, root, "It has a lock file"},
	{candidate.configuresProviders, root, "It has a `provider` block or is a Stack, outside `modules` and examples"},
	{func(candidate) bool { return true }, library, "None of the above"},
}

// Evidence returns the rows of the table that decides each folder's role: what is seen, and the role that follows.
func Evidence() (rows [][2]string) {
	for _, e := range evidenceTable {
		rows = append(rows, [2]string{e.words, string(e.role)})
	}
	return rows
}

// roleOf returns the role of a folder. A library that something calls is audited as a part of its callers, and a folder
// with a placeholder in it cannot be read as it stands.
func (l *layout) roleOf(dir string, called bool) role {
	c := candidate{l.finder.Folder(dir), l, called}
	found := evidenceTable[slices.IndexFunc(evidenceTable, func(e evidence) bool { return e.holds(c) })].role
	switch {
	case found == library && !c.hasConfig, called && (found == library || found == template):
		return calledModule
	case found == root && c.statedRole == "" && c.hasPlaceholder():
		return unbuilt
	case found == library && c.isScaffold() && c.hasPlaceholder():
		return template
	}
	return found
}

func (c candidate) hasOnlyStandIns() bool      { return c.standInsOnly }
func (c candidate) isStatedRoot() bool         { return c.statedRole == pipeline.Root }
func (c candidate) isStatedUnit() bool         { return c.isStatedRoot() && c.unit != nil }
func (c candidate) isStatedLibrary() bool      { return c.statedRole == pipeline.Library }
func (c candidate) isGeneratorInput() bool     { return c.claimedBy != nil }
func (c candidate) isCopiedByTerragrunt() bool { return c.layout.uses.templates[c.Dir] }
func (c candidate) isUnit() bool               { return c.unit != nil && !c.isParent() }
func (c candidate) hasBackend() bool           { return c.Backend }
func (c candidate) isLocked() bool             { return c.hasLock && c.hasConfig }
func (c candidate) isPartOfOthers() bool       { return c.called || c.unit != nil }

func (c candidate) isExampleWithIgnoredLock() bool {
	return c.place.examples != "" && c.layout.ignoresLock(c.Folder)
}

func (c candidate) isModuleWithStrayLock() bool {
	return c.hasLock && c.place.inModules && c.place.examples == "" && !c.Providers && !c.testsOnly
}

func (c candidate) configuresProviders() bool {
	return c.Providers && c.place.isPlain() && !c.layout.uses.isAmongSnippets(c.Dir, c.layout.dirs)
}

// isScaffold reports whether the folder is only kept to be copied. Lock files in git show that init is run there after
// all, unless one was only left behind: then another part of the scaffold has a backend and none.
func (c candidate) isScaffold() bool {
	isUnlockedPart := func(dir string) bool {
		if !workspace.Within(c.place.scaffold, dir) {
			return false
		}
		part := c.layout.finder.Folder(dir)
		return part.Backend && !part.hasLock
	}
	return c.place.scaffold != "" && (!c.commitsLock() || slices.ContainsFunc(c.layout.dirs, isUnlockedPart))
}

// awaitsGenerator reports whether the folder is a generator's project whose output is not at hand with its lock files.
// Once it is, the real roots are audited in the generator's place.
func (c candidate) awaitsGenerator() bool {
	return c.project != nil && c.statedRole == "" && !slices.ContainsFunc(c.layout.dirs, func(dir string) bool {
		return workspace.Within(c.project.output, dir) && c.layout.finder.Folder(dir).hasLock
	})
}

// mayBeUnitSource reports whether some Terragrunt unit has the folder as its source, or may have.
// Such a module often has an empty backend block for Terragrunt to fill in, which must not make it a root.
func (c candidate) mayBeUnitSource() bool {
	l := c.layout
	return l.uses.guessed[c.Dir] || c.called && slices.ContainsFunc(l.callers[c.Dir], func(caller string) bool {
		u := l.finder.Folder(caller).unit
		return u != nil && u.Source != nil && slices.Contains(u.Source.Folders, c.Dir)
	})
}

// isParent reports whether the folder's terragrunt.hcl is only there for other units to include.
func (c candidate) isParent() bool {
	l, bare := c.layout, !c.hasLock && !c.hasConfig
	if !bare && c.unit.Deploys {
		return false
	}
	isUnitBelow := func(dir string) bool {
		return dir != c.Dir && workspace.Within(c.Dir, dir) && l.finder.Folder(dir).unit != nil
	}
	return l.uses.included[c.Dir] || bare && !c.unit.Deploys && slices.ContainsFunc(l.dirs, isUnitBelow)
}

// isLockedAndOnlyTried reports whether the folder has a committed lock file, and only examples and tests call it.
// Init is then run there too.
func (c candidate) isLockedAndOnlyTried() bool {
	isRealCaller := func(dir string) bool {
		caller := c.layout.finder.Folder(dir)
		return caller.place.examples == "" && !slices.Contains(caller.Tested, c.Dir)
	}
	return c.called && c.isLocked() && c.unit == nil && c.place.isPlain() &&
		!slices.ContainsFunc(c.layout.callers[c.Dir], isRealCaller) && c.commitsLock()
}

// ignoresLock reports whether git would keep a folder's lock file out, whether or not there is one.
func (l *layout) ignoresLock(f *Folder) bool {
	return l.repositoryOf(f.Dir).IgnoringPattern(path.Join(f.Dir, filename.Lock), f.hasLock) != nil
}

func (c candidate) commitsLock() bool { return c.hasLock && !c.layout.ignoresLock(c.Folder) }

func (c candidate) hasPlaceholder() bool {
	_, found := c.layout.finder.generators.placeholderIn(c.Folder)
	return found
}
