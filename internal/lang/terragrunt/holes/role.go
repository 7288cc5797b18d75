package holes

import (
	"regexp"
	"strings"
)

// role says how the value at a place in a file affects the file's dependencies.
type role int

const (
	harmless   role = iota
	asName          // any value will do, as long as it is a string
	asArgument      // a module's source may be computed from the value
	asDefault       // as for asArgument, but the engines allow no function call here
	deciding        // the value names or constrains a dependency
)

// roles gives a role to each place by the start of its path. The first pattern that fits counts.
// A * stands for any label. A pattern that ends with $ fits only that place itself, and nothing inside it.
var roles = []struct {
	place *regexp.Regexp
	role  role
}{
	{places(`terraform (backend|cloud|encryption|provider_meta) `), harmless},
	{places(`$|(terraform|check|language) `), deciding},
	{places(`provider ($|* version )`), deciding},
	{places(`(resource|data|ephemeral|action) ($|* * provider )`), deciding},
	{places(`module * (source|version|providers) `), deciding},
	{places(`import (to|provider) `), deciding},
	{places(`provider * alias $`), asName},
	{places(`locals |module * * $`), asArgument},
	{places(`variable * default $`), asDefault},
}

func places(pattern string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.ReplaceAll(pattern, "*", `\S*`) + ")")
}

func roleOf(path []string) role {
	var place strings.Builder
	for _, word := range path {
		place.WriteString(word + " ")
	}
	for _, r := range roles {
		if r.place.MatchString(place.String()) {
			return r.role
		}
	}
	return harmless
}
