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

// hasModules reports whether init has installed any module in a root, even one that it would replace.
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
	for _, call := range calls.groupBy(func(v view) string { return v.module.Call }) {
		if call[0].module.Inside == "" {
			c.compareCall(call)
			continue
		}
		// Two versions of a downloaded module may make different calls.
		// That difference is reported for the module itself, so only equal calls are compared.
		for _, alike := range call.groupBy(request) {
			c.compareCall(alike)
		}
	}
}

// locationOf returns the line of the repository that makes a call, or that brings in the module which does.
func locationOf(m *snapshot.Module) Location { return Location{m.File, m.Line} }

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

// compareCall compares what is installed for one module call: first the version or commit, and then the content among
// the machines that have the same one.
func (c *comparison) compareCall(vs views) {
	alike := []views{vs}
	if vs.differ(revision) {
		c.addDifference(ModuleVersion, vs[0].module.Call, vs, revision, whyRevisionsDiffer(vs))
		alike = vs.groupBy(revision)
	}
	content := func(v view) string { return v.module.Hash }
	for _, group := range alike {
		for _, downloads := range group.groupBy(registryOf) {
			if downloads.differ(content) {
				c.addDifference(ModuleContent, vs[0].module.Call, downloads, content, whyContentsDiffer(downloads))
			}
		}
	}
}

// registryOf returns the engine whose registry a module comes from, or "direct" for any other source. The two
// registries pack one version in different ways, so their downloads are not compared.
func registryOf(v view) string {
	if v.module.Kind.HasVersions() {
		return engine(v)
	}
	return "direct"
}

// whyRevisionsDiffer explains why machines have installed different versions or commits for one call.
func whyRevisionsDiffer(vs views) explanation {
	m := vs[0].module
	behind := vs.where(func(v view) bool { return !v.module.Installed })
	switch {
	case len(behind) > 0:
		return explanation{
			cause:  "init has not been run on " + behind.String() + " since the call was added or changed",
			advice: "on " + behind.String() + ", run",
			run:    runInit,
			odd:    behind,
			at:     locationOf(m),
		}
	case vs.differ(request) || m.Source == "" || m.Pin == source.Exact || m.Pin == source.Commit:
		return whyCallsDiffer(vs)
	}
	return whyCallFloats(m)
}

// whyContentsDiffer explains why the files installed for one call differ, although no version or commit is
// known to differ.
func whyContentsDiffer(vs views) explanation {
	m := vs[0].module
	sameRevision := !slices.ContainsFunc(vs, func(v view) bool { return revision(v) == "" })
	switch {
	case vs.differ(func(v view) string { return v.module.Source }) || !sameRevision && m.Source == "":
		return whyCallsDiffer(vs)
	case !sameRevision && (m.Pin == source.Branch || m.Pin == source.Unpinned):
		return whyCallFloats(m)
	}
	return explanation{
		cause:  "an installed copy was edited by hand or written to by a run, or one version was published twice",
		advice: "save any edit that matters; then, on each machine, run",
		run:    updateModules,
		at:     locationOf(m),
	}
}

// whyCallsDiffer explains a difference that comes from the module block itself, or from the variables in it.
func whyCallsDiffer(vs views) explanation {
	m := vs[0].module
	why := explanation{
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
	why.at = locationOf(m)
	return why
}

// whyCallFloats explains a call that takes whatever is newest at the time of the first init, and says how to pin it.
func whyCallFloats(m *snapshot.Module) explanation {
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
	return explanation{
		cause:  fmt.Sprintf("%s to %s floats: it %s, and the lock file does not hold modules", caller, m.Source, what),
		advice: pin + "; then, on each machine, run",
		run:    updateModules,
		at:     locationOf(m),
	}
}
