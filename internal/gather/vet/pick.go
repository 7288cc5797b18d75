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

// pick is what is known of the release that a root takes from a source.
type pick struct {
	address  policy.Address
	local    bool                 // the source is on this machine, and has no address
	label    string               // the version or ref of a module, as it is shown
	versions []constraint.Version // none if the version is not known, and several for a commit with several tags
	demands  constraint.Set       // what limits a version that is not known
}

func (p pick) denial(policies *policy.InForce) *policy.Violation {
	if len(p.versions) == 0 {
		return policies.OnRange(p.address, p.demands)
	}
	for _, version := range p.versions {
		if o := policies.OnVersion(p.address, version); o != nil {
			return o
		}
	}
	return nil
}

func (p pick) undated(reason, hint string) *policy.Violation {
	o := &policy.Violation{Kind: policy.AgeUnknown, Address: p.address, Version: p.label, Reason: reason, Hint: hint}
	if p.label == "" && len(p.versions) > 0 {
		o.Version = p.versions[0].String()
	}
	return o
}

// sameAs reports whether two picks are one release. The two public registries count as one, since they serve the same
// releases.
func (p pick) sameAs(other pick) bool {
	if p.address != other.address &&
		(p.address.PublicRegistry() == "" || p.address.String() != other.address.String()) {
		return false
	}
	if len(p.versions) > 0 && len(other.versions) > 0 {
		return p.versions[0] == other.versions[0]
	}
	return len(p.versions) == len(other.versions) && p.label == other.label
}

func (v *Vetter) pickOf(use facts.Use) pick {
	if p := use.Provider; p != nil && p.Entry != nil {
		return pick{address: v.addressOf(p.Address), versions: []constraint.Version{p.Entry.Version}}
	} else if p != nil {
		return pick{address: v.addressOf(p.Address), demands: p.Constraints.Set()}
	}
	key := callKey{source: use.Call.Source, allowed: use.Call.Version.Text}
	if pkg := packageOf(use.Call); pkg != nil {
		key.selected = pkg.Version
	}
	return v.calls.Get(key, key.pick)
}

func packageOf(call *modules.Call) *modules.Package {
	if call.Target == nil {
		return nil
	}
	return call.Target.Package
}

// callKey is all that a call's pick depends on.
type callKey struct {
	source            source.Ref
	allowed, selected string
}

func (k callKey) pick() pick {
	address, remote := policy.OfCall(k.source)
	pin, to := k.source.Pin(k.allowed)
	p := pick{address: address, local: !remote, label: cmp.Or(k.selected, source.Redact(to))}
	tag, _ := source.ParseTag(p.label)
	switch named := versionsOf(p.label); {
	case k.source.Kind.HasVersions() && (k.selected != "" || pin == source.Exact):
		if version, err := constraint.ParseVersion(p.label); err == nil {
			p.versions = []constraint.Version{version}
		}
	case k.source.Kind.HasVersions() && pin == source.Range:
		p.demands = constraint.Set{constraint.Of(constraint.TofuModule, k.allowed)}
		// People move a tag such as v1 along with each release.
	case pin == source.Tag && len(named) > 0 && tag.Numbers == 1:
		p.demands = constraint.Set{constraint.Of(constraint.Provider, fmt.Sprintf("~> %d.0", named[0].Major))}
	case pin == source.Tag:
		p.versions = named
	}
	return p
}

// versionsOf returns the versions that some tags name. Of v1, v1.2 and v1.2.3 it takes only the last, since the others
// are moved.
func versionsOf(tags ...string) (versions []constraint.Version) {
	most := 0
	for _, name := range tags {
		switch tag, ok := source.ParseTag(name); {
		case !ok || tag.Doubtful || tag.Numbers < most:
		case tag.Numbers > most:
			most, versions = tag.Numbers, []constraint.Version{tag.Version}
		default:
			versions = append(versions, tag.Version)
		}
	}
	return versions
}
