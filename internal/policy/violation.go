package policy

import (
	"fmt"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// The names of the policy's rules.
const (
	SourceRule  = "source-not-allowed"
	VersionRule = "version-denied"
	AgeRule     = "release-too-new"
)

// Kind says how a source or a release violates a policy.
type Kind int

// The kinds. The last three are gaps: the policy may forbid something, and that could not be learnt.
const (
	NotAllowed Kind = iota + 1
	Denied
	TooNew
	VersionUnknown
	AgeUnknown
	CallsUnknown
)

// Rule returns the name of the rule that reports a violation of this kind.
func (k Kind) Rule() string {
	switch k {
	case NotAllowed, CallsUnknown:
		return SourceRule
	case Denied, VersionUnknown:
		return VersionRule
	default:
		return AgeRule
	}
}

// IsGap reports whether the kind stands for something that could not be learnt.
func (k Kind) IsGap() bool { return k >= VersionUnknown }

// Violation is a reason not to use a source, or one release of it. It is never changed once it has been handed out.
type Violation struct {
	Kind    Kind
	Address Address
	Version string // empty if every version is forbidden

	// Reason is the team's own, for [Denied] and [VersionUnknown]. For the other gaps, it says what is missing.
	Reason string
	Denial *Denial // for [Denied] and [VersionUnknown]

	Published, From time.Time // for [TooNew]; the release is old enough at From

	Hint       string // for [AgeUnknown] and [CallsUnknown]: how to close the gap
	Unanswered bool   // for [AgeUnknown]: a service was asked and gave no date, which leaves the run incomplete

	Pos    diag.Span // of the setting that is violated, for all but the age
	OfBase bool      // it violates only the policy at the base of the change under review
}

// Release names what is forbidden, such as hashicorp/aws 5.99.1.
func (v *Violation) Release() string { return strings.TrimSpace(v.Address.String() + " " + v.Version) }

// String describes the violation, as a clause.
func (v *Violation) String() string {
	switch v.Kind {
	case NotAllowed:
		return fmt.Sprintf("%s is not in %s", v.Address, v.Address.allowKey())
	case Denied:
		return fmt.Sprintf("%s is denied: %s", v.Release(), v.Reason)
	case TooNew:
		day := v.Published.UTC().Format(time.DateOnly)
		if v.Address.PublicRegistry() == lockfile.OpenTofu { // that registry takes the date of the release's tag
			day += " by its publisher's own date"
		}
		return fmt.Sprintf("%s was published on %s, and is too new until %s", v.Release(), day, v.Until())
	case CallsUnknown:
		return v.Reason
	case VersionUnknown:
		return fmt.Sprintf("the version of %s is not known, and %s is denied", v.Address, v.Denial.Versions)
	default:
		return fmt.Sprintf("the age of %s is not known, since %s", v.Release(), v.Reason)
	}
}

// Until returns the first whole minute at which a release that is too new is old enough.
func (v *Violation) Until() string {
	return v.From.UTC().Add(time.Minute - time.Nanosecond).Format("2006-01-02 15:04 UTC")
}

// Remedy says how to end the violation.
func (v *Violation) Remedy() string {
	switch {
	case v.Kind == NotAllowed && v.Address.ambiguous:
		return "write the source as SCHEME://HOST/PATH, with no .. or # in it, and with any login percent-encoded"
	case v.Kind == NotAllowed:
		return fmt.Sprintf("use a source that is allowed, or add %q to %s", v.Address.asPattern(), v.Address.allowKey())
	case v.Kind == Denied && v.Denial.Versions == nil:
		return "use another source: every version of this one is denied"
	case v.Kind == Denied:
		return "use a version that is not denied"
	case v.Kind == TooNew:
		return "wait until it is old enough, or use an older release; if this one cannot wait, ignore " + AgeRule +
			" with a reason and a date"
	case v.Kind == VersionUnknown:
		return "name one exact version or tag"
	}
	return v.Hint
}

// PassedOver returns lines that say why a command has not chosen some newer releases, which are given newest first. A
// deny block may cover hundreds of releases, so it gets one line, and so do the releases whose age is not known.
func PassedOver(violations []*Violation) (lines []string) {
	for i, v := range violations {
		earlier, later := countAlike(v, violations[:i]), countAlike(v, violations[i+1:])
		switch {
		case earlier > 0:
		case later > 0:
			lines = append(lines, fmt.Sprintf("%s (and %d more like it)", v, later))
		default:
			lines = append(lines, v.String())
		}
	}
	return lines
}

// countAlike counts the others that can share a line with v. A release that is too new shares none, since each
// has its own date.
func countAlike(v *Violation, others []*Violation) (n int) {
	for _, other := range others {
		if v.Kind != TooNew && other.Kind == v.Kind && other.Address == v.Address && other.Reason == v.Reason {
			n++
		}
	}
	return n
}
