package policy

import (
	"fmt"
	"strconv"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Age is how long ago a release must have been published.
type Age time.Duration

const day = 24 * time.Hour

var (
	writtenAge = lazyregexp.New(`^(\d{1,4})([hdw])$`)
	units      = map[string]time.Duration{"h": time.Hour, "d": day, "w": 7 * day}
)

// ParseAge reads a number of hours, days or weeks. It takes no m, which could be minutes or months.
func ParseAge(written string) (Age, error) {
	match := writtenAge.FindStringSubmatch(written)
	if match == nil {
		return 0, fmt.Errorf(`%q is not an age such as "7d", "36h" or "2w"`, written)
	}
	n, _ := strconv.Atoi(match[1]) // it has at most four digits
	return Age(time.Duration(n) * units[match[2]]), nil
}

func (a Age) String() string {
	if d := time.Duration(a); d%day == 0 {
		return fmt.Sprintf("%dd", d/day)
	}
	return fmt.Sprintf("%dh", time.Duration(a)/time.Hour)
}

// On returns the violation of a release that is not yet of this age, or nil.
func (a Age) On(address Address, version string, published, now time.Time) *Violation {
	if from := published.Add(time.Duration(a)); now.Before(from) {
		return &Violation{Kind: TooNew, Address: address, Version: version, Published: published, From: from}
	}
	return nil
}
