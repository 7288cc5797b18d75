// Package dependency names what roots depend on, and states the problems that package solver solves.
//
// A [Catalog] has the facts: the releases of a dependency, what each requires, and what stands against it. A command
// gives goals to the variables of a [Problem], or to a single [Variable], and gets the choice back with its reasons in
// words.
package dependency

import (
	"cmp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
)

// Kind is the sort of a dependency.
type Kind string

// The kinds.
const (
	Provider Kind = "provider"
	Module   Kind = "module"
	Engine   Kind = "engine"
)

// Dependency is something that has releases. What both engines get from their own public registry is one dependency.
// Each series of tags in a git repository is one of its own.
type Dependency struct {
	Kind Kind
	Name string // as a user would type it: hashicorp/aws, acme/network/aws, git.example.com/mono//net or terraform
}

// Use is a dependency as one root has it.
type Use struct {
	Dependency
	Address  string // the name, with the host of its registry
	Root     *facts.Root
	Provider *facts.Provider // nil for the other kinds
	Call     *modules.Call   // nil for the other kinds
}

// UsesIn returns a root's providers, its own calls to a registry or to git, and its engine.
func UsesIn(r *facts.Root) []Use {
	var uses []Use
	for _, p := range r.Providers {
		if len(p.Requirements) > 0 || !r.Whole() {
			uses = append(uses, OfProvider(r, p))
		}
	}
	for _, call := range r.Calls {
		if u, ok := OfCall(r, call.Call); ok && call.Caller.Package == nil {
			uses = append(uses, u)
		}
	}
	return append(uses, OfEngine(r))
}

// OfEngine returns a root's use of its engine.
func OfEngine(r *facts.Root) Use {
	return Use{Dependency: Dependency{Engine, string(r.Engine.Name)}, Address: string(r.Engine.Name), Root: r}
}

// PinsEngine reports whether a file of the repository names the exact version of a root's engine.
func PinsEngine(r *facts.Root) bool {
	return r.Engine.Source == facts.FromConfig || r.Engine.Source == facts.FromVersionFile
}

// EngineDependsOnMachine reports whether nothing but the installed binary, if any, gives a root's engine its version.
func EngineDependsOnMachine(r *facts.Root) bool {
	return r.Engine.Source == facts.NotKnown || r.Engine.Source == facts.FromBinary
}

// OfProvider returns a root's use of a provider.
func OfProvider(r *facts.Root, p *facts.Provider) Use {
	return Use{
		Dependency: Dependency{Provider, p.Address.Short(r.Engine.Name)},
		Address:    p.Address.String(),
		Root:       r,
		Provider:   p,
	}
}

// OfCall returns a root's use of a module. It reports false for a source that has no list of releases, or is private.
func OfCall(r *facts.Root, call *modules.Call) (Use, bool) {
	u := Use{Dependency: Dependency{Kind: Module}, Root: r, Call: call}
	if call.Source.IsPrivate() {
		return u, false
	}
	switch s := call.Source.Parsed(); {
	case s.Kind.HasVersions():
		u.Address, u.Name = s.Address, strings.TrimPrefix(s.Address, r.Engine.Name.Host()+"/")
	case s.Kind.HasTags():
		u.Address = strings.TrimSuffix(s.Repository()+"//"+source.SeriesOf(call.Tag()), "//")
		u.Name = u.Address
	}
	return u, u.Name != ""
}

// whole returns the use under the name of its whole repository, where it has that of one series.
func (u Use) whole() Use {
	u.Name, _ = source.CutSubdir(u.Name)
	u.Address, _ = source.CutSubdir(u.Address)
	return u
}

// series returns the folder that names the series of a git call's tag. That is the top folder for a tag with no prefix.
// It is "" for a call that is on no version or date.
func (u Use) series() string {
	if _, isRelease := source.ParseTag(u.Call.Tag()); !isRelease {
		return ""
	}
	return cmp.Or(source.SeriesOf(u.Call.Tag()), topFolder)
}

// Constraints returns the constraints on the version, from every module of the root.
func (u Use) Constraints() modules.VersionRequirements {
	switch u.Kind {
	case Provider:
		return u.Provider.Constraints
	case Engine:
		return u.Root.RequiredVersion
	default:
		for _, call := range u.Root.Calls {
			if call.Call == u.Call {
				return call.Constraints
			}
		}
		return nil
	}
}

// IsOnDate reports whether the use is a call that is on a dated tag, which has no major.
func (u Use) IsOnDate() bool {
	if u.Call == nil {
		return false
	}
	tag, _ := source.ParseTag(u.Call.Tag())
	return tag.IsDated()
}

// TargetAmong returns the word that names just the use's dependency, where other uses are in the run too. The name of a
// repository alone would stand for all its series of tags.
func (u Use) TargetAmong(others []Use) string {
	isOtherSeries := func(other Use) bool { return other.Name != u.Name && other.whole().Name == u.Name }
	if u.Kind == Module && u.series() == topFolder && slices.ContainsFunc(others, isOtherSeries) {
		return u.Name + "//" + topFolder
	}
	return u.Name
}

// Shown returns a version as a person is to see it. If it stands for the commit that the call is on, that is the commit
// with its tag.
func (u Use) Shown(version string) string {
	if u.Call == nil {
		return version
	}
	if commit, tag := u.Call.Commit(); commit != "" && version != "" && (version == commit || version == tag) {
		return text.Tagged(commit, tag)
	}
	return version
}
