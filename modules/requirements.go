package modules

import (
	"go/token"
	"slices"
	"strings"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

type (
	// Constraint is a valid version constraint as written. It has these fields:
	//
	//	Text string   // empty where there is no constraint
	//	Pos  Position
	Constraint = tffile.Constraint

	// Requirement is a line of a module that needs a provider. It has these fields:
	//
	//	Provider lockfile.Address
	//	Origin   Origin
	//	Version  Constraint // if it has no text, its position is that of the line itself
	Requirement = tfdir.Requirement

	// Origin says how a requirement got its provider's address.
	Origin = tfdir.Origin

	// VersionRange is the versions that some constraints admit together. It prints as one constraint with plain
	// bounds, such as ">= 5.1.0, < 6.0.0". Its method Empty reports whether it holds no version. Floor and Ceiling each
	// return an end, with the fields At and Included, or nil if that end is open.
	VersionRange = constraint.Range
)

// The origins.
const (
	Declared = tfdir.Declared // a source in required_providers
	Implied  = tfdir.Implied  // a bare name, which means hashicorp/NAME
	InState  = tfdir.InState  // the local state file
)

// Providers returns the lines that need each provider, the nearest to the root first. That includes the lines of tests
// and of the local state, as init does.
func (g *Graph) Providers() map[lockfile.Address]VersionRequirements {
	counts := map[lockfile.Address]int{} // so that the lists have no spare room, which adds up over thousands of roots
	for _, m := range g.Modules {
		for _, r := range m.Providers {
			counts[r.Provider]++
		}
	}
	providers := make(map[lockfile.Address]VersionRequirements, len(counts))
	for address, count := range counts {
		providers[address] = make(VersionRequirements, 0, count)
	}
	for _, m := range g.Modules {
		for _, r := range m.Providers {
			line := VersionRequirement{constraint.Of(constraint.Provider, r.Version.Text), r.Origin, m, r.Version.Pos}
			providers[r.Provider] = append(providers[r.Provider], line)
		}
	}
	for address, lines := range providers {
		providers[address] = lines.distinct()
	}
	return providers
}

// RequiredVersion returns the constraints on the engine's version, the nearest to the root first.
func (g *Graph) RequiredVersion() VersionRequirements {
	var lines VersionRequirements
	for _, m := range g.Modules {
		for _, c := range m.RequiredVersion {
			parsed := constraint.Of(constraint.Engine, c.Text)
			lines = append(lines, VersionRequirement{Constraint: parsed, Module: m, Pos: c.Pos})
		}
	}
	return lines.distinct()
}

// VersionRequirement is a line that asks for a provider, a module or the engine, with the module that holds it.
type VersionRequirement struct {
	Constraint *constraint.Constraint // it prints as its text, and is nil if the line takes any version
	Origin     Origin                 // for a provider
	Module     *Module                // [Module.Path] gives the calls that lead to it
	Pos        Position
}

// InConfiguration reports whether the line is part of what plan reads, and not of a test or the state.
func (r VersionRequirement) InConfiguration() bool {
	if r.Origin == InState || strings.HasPrefix(r.Module.Path(), "run.") {
		return false
	}
	return filename.Of(r.Pos.Filename).Kind != filename.Test
}

// VersionRequirements is a list of requirements on one dependency, which must all be met.
type VersionRequirements []VersionRequirement

// Constraining returns the requirements that have a constraint.
func (rs VersionRequirements) Constraining() VersionRequirements {
	return rs.Where(func(r VersionRequirement) bool { return r.Constraint != nil })
}

// Set returns the parsed constraints without their places.
func (rs VersionRequirements) Set() constraint.Set {
	set := make(constraint.Set, 0, len(rs))
	for _, r := range rs {
		if r.Constraint != nil {
			set = append(set, r.Constraint)
		}
	}
	return set
}

// Intersection returns the versions that meet all the requirements.
func (rs VersionRequirements) Intersection() VersionRange { return rs.Set().Range() }

// Admits reports whether the engine would take a version under all the requirements.
func (rs VersionRequirements) Admits(v versions.Version) bool { return rs.Set().Admits(v) }

// Conflict returns nil if some version meets all the requirements. Otherwise it returns a subset that no version meets,
// and from which none can be left out. Among several such subsets it prefers lines near the root.
func (rs VersionRequirements) Conflict() VersionRequirements {
	var members VersionRequirements
	constraining := rs.Constraining()
	for _, i := range constraining.Set().Conflict() {
		members = append(members, constraining[i])
	}
	return members
}

// Excluding returns the requirements whose bounds leave a version out.
func (rs VersionRequirements) Excluding(v versions.Version) VersionRequirements {
	return rs.Where(func(r VersionRequirement) bool { return r.Constraint != nil && !r.Constraint.Bounds(v) })
}

// Where returns the requirements for which keep is true. The result may share its memory with rs.
func (rs VersionRequirements) Where(keep func(VersionRequirement) bool) VersionRequirements {
	drop := func(r VersionRequirement) bool { return !keep(r) }
	first := slices.IndexFunc(rs, drop)
	if first < 0 {
		return slices.Clip(rs)
	}
	return slices.Concat(rs[:first], slices.DeleteFunc(slices.Clone(rs[first+1:]), drop))
}

// distinct keeps each line once: a folder can be in the graph twice, and a file can be linked into several folders.
func (rs VersionRequirements) distinct() VersionRequirements {
	const few = 64 // for so few, comparing each pair is quicker than a map
	if len(rs) <= few && !rs.hasRepeat() {
		return slices.Clip(rs)
	}
	seen := map[token.Position]bool{}
	return rs.Where(func(r VersionRequirement) bool {
		first := !seen[r.Pos.Begin()]
		seen[r.Pos.Begin()] = true
		return first
	})
}

// hasRepeat reports whether two requirements are on the same line of a file.
func (rs VersionRequirements) hasRepeat() bool {
	for i, r := range rs {
		sameLine := func(earlier VersionRequirement) bool {
			return earlier.Pos.Line == r.Pos.Line && earlier.Pos.Filename == r.Pos.Filename
		}
		if slices.ContainsFunc(rs[:i], sameLine) {
			return true
		}
	}
	return false
}
