package snapshot

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// outlineHash returns a hash of the names in a file, and of the constraints that it gives a root. It leaves out every
// other value, since a guess at a password could be checked against the hash.
//
// Snapshots store the hash, so what goes into it must not change.
func outlineHash(r *facts.Root, name string, src []byte) string {
	outline := constraintsIn(r, name)
	if filename.MayBeParsed(name) {
		if body, fault := syntax.Parse(name, syntax.Normalize(src), path.Ext(name) == ".json"); fault == nil {
			outline = append(outline, namesIn(body, "")...)
		}
	}
	return fmt.Sprintf("%.4x", sha256.Sum256(fmt.Appendf(nil, "%q", text.Distinct(outline))))
}

// namesIn returns the blocks and the arguments of a body, each after the blocks around it. In JSON a block cannot be
// told from a value, whose keys may be secret, so only the names at the top count there.
func namesIn(body hcl.Body, within string) (names []string) {
	native, isNative := body.(*hclsyntax.Body)
	if !isNative {
		attributes, _ := body.JustAttributes() // it returns those that it could read
		return slices.Collect(maps.Keys(attributes))
	}
	for name := range native.Attributes {
		names = append(names, within+name)
	}
	for _, block := range native.Blocks {
		header := fmt.Sprintf("%s%s %q ", within, block.Type, block.Labels)
		names = append(append(names, header), namesIn(block.Body, header)...)
	}
	return names
}

// constraintsIn returns the version constraints that a root takes from one file.
func constraintsIn(r *facts.Root, name string) (constraints []string) {
	add := func(subject string, needs modules.VersionRequirements) {
		for _, need := range needs {
			if need.Constraint != nil && need.Pos.Filename == name {
				constraints = append(constraints, subject+" "+need.Constraint.String())
			}
		}
	}
	add("engine", r.RequiredVersion)
	for _, p := range r.Providers {
		add(p.Address.Short(r.Engine.Name), p.Requirements)
	}
	for _, call := range r.Calls {
		add(call.Name, call.Constraints)
	}
	return constraints
}
