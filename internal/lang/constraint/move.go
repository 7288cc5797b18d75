package constraint

import (
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// MoveTo returns the text of the constraint with each term that excludes v changed to admit it,
// in that term's own style.
// The other terms stay as they were written.
// For a pre-release it returns that version alone, since only an exact constraint selects one.
func (c *Constraint) MoveTo(v Version) string {
	if v.Prerelease != "" && c.dialect != Engine {
		return v.String()
	}
	return c.rewrite(release(v), term.moved)
}

// Widen is [Constraint.MoveTo] for a constraint that must go on admitting what it admits now.
func (c *Constraint) Widen(v Version) string { return c.rewrite(release(v), term.widened) }

// ExcludesByName reports whether a term singles v out with !=, as people do for a release that they know to be bad.
func (c *Constraint) ExcludesByName(v Version) bool {
	for _, t := range c.terms {
		if t.operator == not && t.Version.Same(v) {
			return true
		}
	}
	return false
}

// IsAbove reports whether the constraint excludes v, and admits only newer versions.
func (c *Constraint) IsAbove(v Version) bool {
	floor := c.span.Floor()
	return floor != nil && !floor.At.LessThan(v) && !c.Bounds(v)
}

// newTerm is a term that is about to be written.
type newTerm struct {
	operator operator
	version  string
}

var termLayout = lazyregexp.New(`^(\s*)([<>=!~]*)(\s*)(v?)\S*(\s*)$`)

// rewrite replaces each term that excludes v by the terms that change gives, and keeps the spacing as written.
func (c *Constraint) rewrite(v Version, change func(term, Version) []newTerm) string {
	var parts []string
	for i, written := range strings.Split(c.text, ",") {
		layout := termLayout.FindStringSubmatch(written)
		if alone := Of(c.dialect, written); alone == nil || layout == nil || alone.Bounds(v) {
			parts = append(parts, written)
			continue
		}
		before, gap, prefix, after, bare := layout[1], layout[3], layout[4], layout[5], layout[2] == ""
		for _, w := range change(c.terms[i], v) {
			head := string(w.operator) + gap
			if bare && w.operator == exactly {
				head = ""
			} else if bare {
				head += " "
			}
			parts = append(parts, before+head+prefix+w.version+after)
			before = " "
		}
	}
	if len(parts) == 0 {
		return ">= 0"
	}
	text := strings.Join(parts, ",")
	if c.terms[0].operator == not {
		text = strings.TrimSpace(text) // the term may be gone, and have left the space after its comma
	}
	return text
}

// moved returns the term with its version shifted so that it admits v. It returns none for !=, which has to go.
func (t term) moved(v Version) []newTerm {
	switch t.operator {
	case exactly, atMost:
		return []newTerm{{t.operator, formatExact(v, t.numbers)}}
	case pessimistic:
		return []newTerm{{pessimistic, formatNumbers(v, t.numbers)}}
	case above, atLeast:
		return []newTerm{{atLeast, formatNumbers(v, t.numbers)}}
	case below:
		return []newTerm{{below, formatExact(bump(v, significantNumbers(t.Version)), t.numbers)}}
	default:
		return nil
	}
}

// widened returns terms that admit v as well as all that t admits.
func (t term) widened(v Version) []newTerm {
	low, high := t.Version, v
	if v.LessThan(low) {
		low, high = high, low
	}
	switch t.operator {
	case exactly:
		return []newTerm{{atLeast, formatExact(low, t.numbers)}, {atMost, formatExact(high, 3)}}
	case pessimistic:
		if t.numbers == 1 && v.LessThan(t.Version) {
			// In all but a provider's constraint, "~> 2" has no ceiling.
			return []newTerm{{atLeast, formatNumbers(v, 1)}}
		}
		ceiling := bump(high, max(t.numbers-1, 1))
		return []newTerm{{atLeast, formatNumbers(low, t.numbers)}, {below, formatExact(ceiling, t.numbers)}}
	default:
		return t.moved(v) // for the other operators, a move only loosens
	}
}

// significantNumbers returns how many numbers of v are left without the zeros at its end, which is at least one.
func significantNumbers(v Version) int {
	switch {
	case v.Patch > 0:
		return 3
	case v.Minor > 0:
		return 2
	}
	return 1
}

// bump adds one to the last of the first numbers of v, and zeroes the rest: with 2 numbers, 1.2.3 gives 1.3.0.
func bump(v Version, numbers int) Version {
	switch numbers {
	case 1:
		return Version{Major: v.Major + 1}
	case 2:
		return Version{Major: v.Major, Minor: v.Minor + 1}
	}
	return nextPatch(v)
}

// formatNumbers writes the first numbers of v, and drops the others.
func formatNumbers(v Version, numbers int) string {
	switch numbers {
	case 1:
		return fmt.Sprint(v.Major)
	case 2:
		return fmt.Sprintf("%d.%d", v.Major, v.Minor)
	}
	return v.String()
}

// formatExact is [formatNumbers] with more numbers where fewer would mean another version.
func formatExact(v Version, numbers int) string {
	return formatNumbers(v, max(numbers, significantNumbers(v)))
}
