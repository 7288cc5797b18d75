package drift

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

const updateModules = "get -update"

func hasModules(r *snapshot.Root) bool {
	return slices.ContainsFunc(r.Modules, func(m snapshot.Module) bool { return m.Installed || m.Outdated != "" })
}

// compareModules compares the calls that machines share.
// A call that only some machines have is a difference in the code, and not in what init selected.
func (c *comparison) compareModules(vs views) {
	var calls views
	for _, v := range vs {
		if !uninitialised(v.root) {
			for i := range v.root.Modules {
				v.module = &v.root.Modules[i]
				calls = append(calls, v)
			}
		}
	}
	for _, call := range calls.camps(func(v view) string { return v.module.Call }) {
		if call[0].module.Inside == "" {
			c.compareCall(call)
			continue
		}
		// Two versions of a downloaded module may make different calls.
		// That difference is reported for the module itself, so only equal calls are compared.
		for _, alike := range call.camps(request) {
			c.compareCall(alike)
		}
	}
}

// request returns the source and the constraint that a call asks for.
func request(v view) string {
	return strings.TrimSpace(cmp.Or(v.module.Source, "a computed source") + " " + v.module.Constraint)
}

// revision returns the version or commit that is installed for a call. It is empty for an archive, or for a clone
// without its .git.
func revision(v view) string {
	if !v.module.Installed {
		return cmp.Or(v.module.Outdated, notInstalled)
	}
	return cmp.Or(v.module.Version, v.module.Commit)
}

func (c *comparison) compareCall(vs views) {
	alike := []views{vs}
	if vs.differ(revision) {
		c.report(ModuleVersion, vs[0].module.Call, vs, revision, whyRevisionsDiffer(vs))
		alike = vs.camps(revision)
	}
	content := func(v view) string { return v.module.Hash }
	for _, camp := range alike {
		for _, downloads := range camp.camps(origin) {
			if downloads.differ(content) {
				c.report(ModuleContent, vs[0].module.Call, downloads, content, whyContentsDiffer(downloads))
			}
		}
	}
}

// origin separates downloads from Terraform's registry and from OpenTofu's, which pack the same version in different
// ways.
func origin(v view) string {
	if v.module.Kind.HasVersions() {
		return engine(v)
	}
	return "direct"
}

func whyRevisionsDiffer(vs views) diagnosis {
	m := vs[0].module
	behind := vs.where(func(v view) bool { return !v.module.Installed })
	switch {
	case len(behind) > 0:
		return diagnosis{
			cause:  "init has not been run on " + behind.String() + " since the call was added or changed",
			advice: "on " + behind.String() + ", run", run: runInit, blamed: behind, at: Location{m.File, m.Line},
		}
	case vs.differ(request) || m.Source == "" || m.Pin == source.Exact || m.Pin == source.Commit:
		return whyCallsDiffer(vs)
	}
	return floating(m)
}

func whyContentsDiffer(vs views) diagnosis {
	m := vs[0].module
	sameRevision := !slices.ContainsFunc(vs, func(v view) bool { return revision(v) == "" })
	switch {
	case vs.differ(func(v view) string { return v.module.Source }) || !sameRevision && m.Source == "":
		return whyCallsDiffer(vs)
	case !sameRevision && (m.Pin == source.Branch || m.Pin == source.Unpinned):
		return floating(m)
	}
	return diagnosis{
		cause:  "an installed copy was edited by hand or written to by a run, or one version was published twice",
		advice: "save any edit that matters; then, on each machine, run",
		run:    updateModules,
		at:     Location{m.File, m.Line},
	}
}

func whyCallsDiffer(vs views) diagnosis {
	m := vs[0].module
	why := diagnosis{
		cause:  "the call itself differs: it was edited on some machine",
		advice: "commit the edit or undo it; then, on each machine, run",
		run:    runInit,
	}
	switch {
	case m.Source == "":
		why.cause = "the call is computed from variables, which may differ, or it floats"
		why.advice, why.run = "give them one exact value everywhere; then, on each machine, run", updateModules
	case vs.differ(commit):
		why = otherCommits
	}
	why.at = Location{m.File, m.Line}
	return why
}

// floating explains a call that takes whatever is newest at the time of the first init.
func floating(m *snapshot.Module) diagnosis {
	what, pin := "takes whatever its address holds", "add a checksum, or name one release in the source"
	switch {
	case m.Kind.HasVersions():
		what, pin = "takes the newest version in "+m.Constraint, "set version to one exact release"
		if m.Constraint == "" {
			what = "takes the newest version of all"
		}
	case m.Pin == source.Tag:
		what, pin = "names a tag that has been moved", "name a commit or a digest in the source"
	case m.Kind.HasBranches():
		what, pin = "follows a branch", "name a tag or a commit in the source"
	}
	caller := "the call"
	if m.Inside != "" {
		caller, pin = "a downloaded module's call", "call a version of the downloaded module that pins it"
	}
	return diagnosis{
		cause:  fmt.Sprintf("%s to %s floats: it %s, and the lock file does not hold modules", caller, m.Source, what),
		advice: pin + "; then, on each machine, run", run: updateModules, at: Location{m.File, m.Line},
	}
}
