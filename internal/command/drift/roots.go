package drift

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// comparePresence reports a root as missing only from machines that searched its folder, and only if another machine's
// search found it.
func (c *comparison) comparePresence(found views) {
	if len(found) == len(c.Machines) {
		return
	}
	root := found[0].root
	has := map[*Machine]bool{}
	for _, v := range found {
		has[v.machine] = true
	}
	discovered := slices.ContainsFunc(found, func(v view) bool { return v.machine.searched(root.Path) })
	all := slices.Clone(found)
	for _, m := range c.Machines {
		switch {
		case has[m]:
			// On the other machines, init has written the lock file that makes the folder a root.
		case c.libraries[place{m, root.Path}]:
			c.notSeen(m, root.Path, notInitialised)
		case discovered && m.searched(root.Path):
			all = append(all, view{machine: m, root: root})
		default:
			c.notSeen(m, root.Path, "the snapshot is of other paths")
		}
	}
	if len(all) == len(found) {
		return
	}
	why := diagnosis{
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
	c.report(RootMissing, root.Path, all, presence, why)
}

func (m *Machine) searched(path string) bool {
	return slices.ContainsFunc(m.snapshot.Searched, func(dir string) bool { return workspace.Within(dir, path) })
}

func (c *comparison) compareEngines(vs views) {
	if vs.differ(engine) { // without a lock file, whether a root uses Terraform or OpenTofu is only a guess
		vs = vs.where(func(v view) bool { return v.root.Lock != snapshot.LockMissing })
	}
	if vs.differ(engine) {
		c.report(EngineVersion, "engine", vs, engineRelease, diagnosis{
			cause:  "the machines use different engines, and each writes the lock for its own registry",
			advice: "use one engine everywhere, and restore the lock that it wrote", blamed: vs.minority(engine),
		})
	}
	version := func(v view) string { return v.root.EngineVersion }
	for _, users := range vs.camps(engine) {
		if users.differ(version) {
			c.report(EngineVersion, engine(users[0]), users, version, diagnosis{
				cause:  "the machines run different releases of " + users[0].root.Engine.Title(),
				advice: "name one exact release in a version file, and have every machine install what that names",
			})
		}
	}
}

func engineRelease(v view) string { return strings.TrimSpace(engine(v) + " " + v.root.EngineVersion) }
