package terragrunt

import (
	"regexp"
	"strings"
)

// holeRole says how the value at a place in a file affects the file's dependencies.
type holeRole int

const (
	noEffect        holeRole = iota
	anyString                // any value will do, as long as it is a string
	moduleInput              // a module's source may be computed from the value
	variableDefault          // as for moduleInput, but the engines allow no function call here
	namesDependency          // the value names or constrains a dependency
)

// roles gives a role to each place by the start of its path. The first pattern that fits counts.
// A * stands for any label. A pattern that ends with $ fits only that place itself, and nothing inside it.
var roles = []struct {
	place *regexp.Regexp
	role  holeRole
}{
	{pathPattern(`terraform (backend|cloud|encryption|provider_meta) `), noEffect},
	{pathPattern(`$|(terraform|check|language) `), namesDependency},
	{pathPattern(`provider ($|* version )`), namesDependency},
	{pathPattern(`(resource|data|ephemeral|action) ($|* * provider )`), namesDependency},
	{pathPattern(`module * (source|version|providers) `), namesDependency},
	{pathPattern(`import (to|provider) `), namesDependency},
	{pathPattern(`provider * alias $`), anyString},
	{pathPattern(`locals |module * * $`), moduleInput},
	{pathPattern(`variable * default $`), variableDefault},
}

// pathPattern compiles a pattern of [roles].
func pathPattern(pattern string) *regexp.Regexp {
	return regexp.MustCompile("^(" + strings.ReplaceAll(pattern, "*", `\S*`) + ")")
}

// roleOf returns the role of the place that some block types, labels and an argument's name lead to.
func roleOf(path []string) holeRole {
	var place strings.Builder
	for _, word := range path {
		place.WriteString(word + " ")
	}
	for _, r := range roles {
		if r.place.MatchString(place.String()) {
			return r.role
		}
	}
	return noEffect
}
