package source

import (
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

const (
	// upToYear captures the series and the year.
	upToYear = `^(|.*?[/_@-])[vV]?((?:19|20)\d\d)`
	// afterDate captures a time or a count, and then a pre-release. A short commit, or metadata, is neither.
	afterDate = `((?:[T._-]?\d+)*)Z?(?:[._-]g?[\da-f]{7,40}|\+.+|[._-]([A-Za-z][\w.-]*))?$`
)

var (
	// Each pattern captures the series, the year, a separator, the month and the day. The last two are any numbers in a
	// calendar version, such as 2024.15.102.
	dateForms = []*lazyregexp.Regexp{
		lazyregexp.New(upToYear + `()(0[1-9]|1[0-2])([0-3]\d)` + afterDate),
		lazyregexp.New(upToYear + `([._-])(\d\d?)(?:[._-](\d{1,6}))?` + afterDate),
	}
	notDigits = lazyregexp.New(`\D+`)
)

// parseDate reads a dated tag, such as 20240301_0900, net-2024-03-01 or v2024.3.1.
//
// A date says nothing of what a release breaks. So the versions of all dated tags have the major 1, the day as their
// minor, and the time or the count within that day as their patch. They give an order, and are not fit to be shown.
func parseDate(name string) (VersionTag, bool) {
	for _, form := range dateForms {
		match := form.FindStringSubmatch(name)
		if match == nil || holdsVersion.MatchString(match[1]) {
			continue
		}
		series, year, separator, month, day, rest := match[1], match[2], match[3], match[4], match[5], match[6]
		v, err := constraint.ParseVersion(strings.TrimSuffix("1-"+strings.ReplaceAll(match[7], "_", "-"), "-"))
		if err != nil {
			continue
		}
		v.Minor, v.Patch = (number(year)*100+number(month))*1e6+number(day), number(rest)
		tag := VersionTag{Version: v, Series: series, Numbers: 3, DateForm: "Y" + separator + "M"}
		if day == "" {
			tag.Numbers = 2
		}
		return tag, true
	}
	return VersionTag{}, false
}

// number returns the digits of a text as one number.
func number(text string) uint64 {
	n, _ := strconv.ParseUint(notDigits.ReplaceAllString(text, ""), 10, 64) // none give 0, and too many the largest
	return n
}
