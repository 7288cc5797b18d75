package vet

import (
	"cmp"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/modules"
)

// selection is what is known of the release that a root takes from a source.
type selection struct {
	address     policy.Address
	local       bool                 // the source is on this machine, and has no address
	label       string               // the version or ref of a module, as it is shown
	versions    []constraint.Version // none if the version is not known, and several for a commit with several tags
	constraints constraint.Set       // what limits a version that is not known

	parts []selection // the same by each folder that a deny block may name the module by; none unless a block has one
}

// denial returns the violation of a deny block, or nil. A definite one wins over a gap.
func (sel selection) denial(policies *policy.InForce) *policy.Violation {
	found := sel.denialOfAddress(policies)
	for _, part := range sel.parts {
		if v := part.denialOfAddress(policies); v != nil && (found == nil || found.Kind.IsGap() && !v.Kind.IsGap()) {
			found = v
		}
	}
	return found
}

// denialOfAddress is [selection.denial] without the parts.
func (sel selection) denialOfAddress(policies *policy.InForce) *policy.Violation {
	if len(sel.versions) == 0 {
		return policies.OnRange(sel.address, sel.constraints)
	}
	for _, version := range sel.versions {
		if violation := policies.OnVersion(sel.address, version); violation != nil {
			return violation
		}
	}
	return nil
}

// ageUnknown returns the gap for a release whose date could not be learnt.
func (sel selection) ageUnknown(reason, hint string) *policy.Violation {
	version := sel.label
	if version == "" && len(sel.versions) > 0 {
		version = sel.versions[0].String()
	}
	return &policy.Violation{
		Kind: policy.AgeUnknown, Address: sel.address, Version: version, Reason: reason, Hint: hint,
	}
}

// sameAs reports whether two selections are one release. The two public registries count as one, since they
// serve the same releases.
func (sel selection) sameAs(other selection) bool {
	samePublicName := sel.address.PublicRegistry() != "" && sel.address.String() == other.address.String()
	if sel.address != other.address && !samePublicName {
		return false
	}
	if len(sel.versions) > 0 && len(other.versions) > 0 {
		return sel.versions[0] == other.versions[0]
	}
	return len(sel.versions) == len(other.versions) && sel.label == other.label
}

// selectionOf returns what a use takes, as far as that is known without a look-up.
func (v *Vetter) selectionOf(use facts.Use) selection {
	switch provider := use.Provider; {
	case provider != nil && provider.Entry != nil:
		return selection{address: v.addressOf(provider.Address), versions: []constraint.Version{provider.Entry.Version}}
	case provider != nil && provider.LookedUp() && provider.Published.Selected != nil:
		taken := provider.Published.Selected.Entry.Version
		return selection{address: v.addressOf(provider.Address), versions: []constraint.Version{taken}}
	case provider != nil:
		return selection{address: v.addressOf(provider.Address), constraints: provider.Constraints.Set()}
	}
	key := callKey{source: use.Call.Source, allowed: use.Call.Version.Text}
	if pkg := packageOf(use.Call); pkg != nil {
		key.selected = pkg.Version
	}
	return v.calls.Get(key, key.selection)
}

func packageOf(call *modules.Call) *modules.Package {
	if call.Target == nil {
		return nil
	}
	return call.Target.Package
}

func isDownloaded(call *modules.Call) bool {
	pkg := packageOf(call)
	return pkg != nil && pkg.From == modules.Downloaded
}

// callKey is all that the selection of a call depends on.
type callKey struct {
	source            source.Handle
	allowed, selected string
}

func (k callKey) selection() selection {
	address, remote := policy.OfCall(k.source)
	pin, to := k.source.Pin(k.allowed) // by its spelling, so that a branch named after a denied version is denied too
	sel := selection{address: address, local: !remote, label: cmp.Or(k.selected, source.Redact(to))}
	tag, _ := source.ParseNumbers(sel.label)
	switch named := versionsOf(sel.label); {
	case k.source.Kind.HasVersions() && (k.selected != "" || pin == source.Exact):
		if version, err := constraint.ParseVersion(sel.label); err == nil {
			sel.versions = []constraint.Version{version}
		}
	case k.source.Kind.HasVersions() && pin == source.Range:
		sel.constraints = constraint.Set{constraint.Of(constraint.TofuModule, k.allowed)}
	case pin == source.Tag && len(named) > 0 && tag.Numbers == 1:
		// People move a tag such as v1 along with each release.
		sel.constraints = constraint.Set{constraint.Of(constraint.Provider, fmt.Sprintf("~> %d.0", named[0].Major))}
	case pin == source.Tag:
		sel.versions = named
	}
	return sel
}

// versionsOf returns the versions that some tags name. Of v1, v1.2 and v1.2.3 it takes only the last, since
// people move the shorter ones.
func versionsOf(tags ...string) (versions []constraint.Version) {
	most := 0
	for _, name := range tags {
		switch tag, ok := source.ParseNumbers(name); {
		case !ok || tag.Ambiguous || tag.Numbers < most:
		case tag.Numbers > most:
			most, versions = tag.Numbers, []constraint.Version{tag.Version}
		default:
			versions = append(versions, tag.Version)
		}
	}
	return versions
}
