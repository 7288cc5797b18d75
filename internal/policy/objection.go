package policy

import (
	"fmt"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// The names of the policy's rules.
const (
	SourceRule  = "source-not-allowed"
	VersionRule = "version-denied"
	AgeRule     = "release-too-new"
)

// Kind says what a policy has against a release.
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

// Rule returns the name of the rule that an objection of this kind belongs to.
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
	Version string // empty if the objection is to every version

	// Reason is the team's own, for [Denied] and [VersionUnknown]. For the other gaps, it says what is missing.
	Reason string
	Denial *Denial // for [Denied] and [VersionUnknown]

	Published, From time.Time // for [TooNew]; the release is old enough at From

	Hint       string // for [AgeUnknown] and [CallsUnknown]: how to close the gap
	Unanswered bool   // for [AgeUnknown]: a service was asked and gave no date, which leaves the run incomplete

	Pos    diag.Span // of the setting that objects, for all but the age
	OfBase bool      // only the policy at the base of the change under review objects
}

// Release names what is objected to, such as hashicorp/aws 5.99.1.
func (o *Violation) Release() string { return strings.TrimSpace(o.Address.String() + " " + o.Version) }

// String says what the objection is, as a clause.
func (o *Violation) String() string {
	switch o.Kind {
	case NotAllowed:
		return fmt.Sprintf("%s is not in %s", o.Address, o.Address.allowKey())
	case Denied:
		return fmt.Sprintf("%s is denied: %s", o.Release(), o.Reason)
	case TooNew:
		return fmt.Sprintf("%s was published on %s, and is too new until %s",
			o.Release(), o.Published.UTC().Format(time.DateOnly), o.Until())
	case CallsUnknown:
		return o.Reason
	case VersionUnknown:
		return fmt.Sprintf("the version of %s is not known, and %s is denied", o.Address, o.Denial.Versions)
	default:
		return fmt.Sprintf("the age of %s is not known, since %s", o.Release(), o.Reason)
	}
}

// Until returns the first whole minute at which a release that is too new is old enough.
func (o *Violation) Until() string {
	return o.From.UTC().Add(time.Minute - time.Nanosecond).Format("2006-01-02 15:04 UTC")
}

// Remedy says how to get past the objection.
func (o *Violation) Remedy() string {
	switch {
	case o.Kind == NotAllowed && o.Address.ambiguous:
		return "write the source as SCHEME://HOST/PATH, with no .. or # in it, and with any login percent-encoded"
	case o.Kind == NotAllowed:
		return fmt.Sprintf("use a source that is allowed, or add %q to %s", o.Address.asPattern(), o.Address.allowKey())
	case o.Kind == Denied && o.Denial.Versions == nil:
		return "use another source: every version of this one is denied"
	case o.Kind == Denied:
		return "use a version that is not denied"
	case o.Kind == TooNew:
		return "wait until it is old enough, or use an older release; if this one cannot wait, ignore " + AgeRule +
			" with a reason and a date"
	case o.Kind == VersionUnknown:
		return "name one exact version or tag"
	}
	return o.Hint
}

// PassedOver words why a command has not chosen some newer releases, a line each. They come with the newest first.
// A deny block may cover hundreds of releases, so it gets one line, and so do the releases whose age is not known.
func PassedOver(objections []*Violation) (lines []string) {
	for i, o := range objections {
		earlier, later := alike(o, objections[:i]), alike(o, objections[i+1:])
		switch {
		case earlier > 0:
		case later > 0:
			lines = append(lines, fmt.Sprintf("%s (and %d more like it)", o, later))
		default:
			lines = append(lines, o.String())
		}
	}
	return lines
}

func alike(o *Violation, others []*Violation) (n int) {
	for _, other := range others {
		if o.Kind != TooNew && other.Kind == o.Kind && other.Address == o.Address && other.Reason == o.Reason {
			n++
		}
	}
	return n
}
