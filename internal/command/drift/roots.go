package drift

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// comparePresence accounts for the machines that lack a root. It reports the root as missing only from a machine that
// searched its folder, and only if another machine's search found it. On any other it was not seen.
func (c *comparison) comparePresence(found views) {
	if len(found) == len(c.report.Machines) {
		return
	}
	root := found[0].root
	has := map[*Machine]bool{}
	for _, v := range found {
		has[v.machine] = true
	}
	discovered := slices.ContainsFunc(found, func(v view) bool { return v.machine.searched(root.Path) })
	all := slices.Clone(found)
	for _, m := range c.report.Machines {
		switch {
		case has[m]:
		case c.libraries[machinePath{m, root.Path}]:
			// On the other machines, init has written the lock file that makes the folder a root.
			c.addNotSeen(m, root.Path, notInitialised)
		case discovered && m.searched(root.Path):
			all = append(all, view{machine: m, root: root})
		default:
			c.addNotSeen(m, root.Path, "the snapshot is of other paths")
		}
	}
	if len(all) == len(found) {
		return
	}
	why := explanation{
		cause:  "the folder is not committed, or is deleted or excluded on some machines",
		advice: "commit it, or restore it, or exclude it in the config file",
	}
	if all.differ(commit) {
		why = otherCommits
	}
	presence := func(v view) string {
		if has[v.machine] {
			return "present"
		}
		return "missing"
	}
	c.addDifference(RootMissing, root.Path, all, presence, why)
}

// searched reports whether a path lies in a folder that the machine's snapshot searched for roots.
func (m *Machine) searched(path string) bool {
	return slices.ContainsFunc(m.snapshot.Searched, func(dir string) bool { return workspace.Within(dir, path) })
}

// compareEngines reports machines that use different engines in a root, and then different versions of the same engine.
func (c *comparison) compareEngines(vs views) {
	if vs.differ(engine) { // without a lock file, whether a root uses Terraform or OpenTofu is only a guess
		vs = vs.where(func(v view) bool { return v.root.Lock != snapshot.LockMissing })
	}
	if vs.differ(engine) {
		c.addDifference(EngineVersion, "engine", vs, engineRelease, explanation{
			cause:  "the machines use different engines, and each writes the lock for its own registry",
			advice: "use one engine everywhere, and restore the lock that it wrote",
			odd:    vs.minority(engine),
		})
	}
	version := func(v view) string { return v.root.EngineVersion }
	for _, users := range vs.groupBy(engine) {
		if users.differ(version) {
			c.addDifference(EngineVersion, engine(users[0]), users, version, explanation{
				cause:  "the machines run different releases of " + users[0].root.Engine.Title(),
				advice: "name one exact release in a version file, and have every machine install what that names",
			})
		}
	}
}

// engineRelease returns the engine with its version, as in "terraform 1.9.8".
func engineRelease(v view) string { return strings.TrimSpace(engine(v) + " " + v.root.EngineVersion) }
