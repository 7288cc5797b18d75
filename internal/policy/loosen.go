package policy

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Loosening is one way in which a policy lets more through than an earlier one did.
type Loosening struct {
	Block string    // policy or deny
	Words string    // what the new policy does, such as: allows the providers "acme/*"
	Pos   diag.Span // zero if the setting is gone
}

// Loosenings lists what p lets through, and an earlier policy did not.
func (p *Policy) Loosenings(was *Policy) []Loosening {
	found := widenedList(p.Providers, was.Providers, "provider")
	found = append(found, widenedList(p.Modules, was.Modules, "module")...)
	switch {
	case p.MinimumAge == 0 && was.MinimumAge > 0:
		words := "asks for no minimum release age, in place of " + was.MinimumAge.String()
		found = append(found, Loosening{Block: "policy", Words: words})
	case p.MinimumAge < was.MinimumAge:
		words := fmt.Sprintf("lowers the minimum release age from %s to %s", was.MinimumAge, p.MinimumAge)
		found = append(found, Loosening{Block: "policy", Words: words})
	}
	if p.MinimumAge > 0 && was.MinimumAge > 0 {
		for _, pattern := range p.AgeExempt.notCoveredBy(was.AgeExempt) {
			words := fmt.Sprintf("exempts %q from the minimum release age", pattern)
			found = append(found, Loosening{"policy", words, p.AgeExempt.Pos})
		}
	}
	for _, old := range was.Denials {
		if !slices.ContainsFunc(p.Denials, old.isWithin) {
			found = append(found, p.liftedDenial(old))
		}
	}
	return found
}

// Differs reports whether two policies may give different answers.
func (p *Policy) Differs(other *Policy) bool {
	return len(p.Loosenings(other)) > 0 || len(other.Loosenings(p)) > 0
}

// widenedList returns what an allow list lets through, and its earlier form did not. A nil list allows everything.
func widenedList(now, was *List, noun string) (found []Loosening) {
	if was == nil {
		return nil
	}
	if now == nil {
		return []Loosening{{Block: "policy", Words: "allows every " + noun}}
	}
	for _, pattern := range now.notCoveredBy(was) {
		found = append(found, Loosening{"policy", fmt.Sprintf("allows the %ss %q", noun, pattern), now.Pos})
	}
	return found
}

// notCoveredBy returns the patterns that match something which another list does not. Either list may be nil.
func (l *List) notCoveredBy(other *List) []Pattern {
	if l == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.Patterns), func(p Pattern) bool { return p.isWithin(other.matches) })
}

// isWithin reports whether all that the pattern matches is matched by some others. It takes the pattern for an address,
// in which only a wildcard matches a *. It tries each ** with no parts, with one, and with many.
func (p Pattern) isWithin(matched func(Address) bool) bool {
	hosts := []string{p.host}
	if p.host == "" {
		hosts = []string{lockfile.Terraform.Host(), lockfile.OpenTofu.Host()}
	}
	for _, host := range hosts {
		for _, parts := range []string{"", "*", "*/*/*/*/*/*/*/*"} {
			name := strings.Trim(path.Clean("/"+strings.ReplaceAll(p.path, anyParts, parts)), "/")
			if !matched(Address{Host: host, Path: name, kind: registryModule}) {
				return false
			}
		}
	}
	return true
}

// isWithin reports whether another block denies all that this one does.
func (d Denial) isWithin(other Denial) bool {
	return d.Pattern.isWithin(other.Pattern.matchesPackage) && d.Pattern.folderIsWithin(other.Pattern) &&
		(other.Versions == nil || d.Versions != nil && other.Covers(constraint.Set{d.Versions}))
}

// folderIsWithin reports whether another pattern covers every folder that this one does.
func (p Pattern) folderIsWithin(other Pattern) bool {
	return other.folder == "" || other.folder == p.folder ||
		p.folder != "" && !strings.Contains(p.folder, anyParts) && matches(other.folder, p.folder)
}

// liftedDenial describes a deny block of an earlier policy that no block of p covers.
func (p *Policy) liftedDenial(old Denial) Loosening {
	l := Loosening{Block: "deny", Words: fmt.Sprintf("lifts the denial of %s", old.Pattern)}
	if old.Versions != nil {
		l.Words += " " + old.Versions.String()
	}
	isSameBlock := func(d Denial) bool { return d.Pattern.written == old.Pattern.written && d.Reason == old.Reason }
	if i := slices.IndexFunc(p.Denials, isSameBlock); i >= 0 {
		l.Words += ", in whole or in part"
		l.Pos = p.Denials[i].Pos
	}
	return l
}
