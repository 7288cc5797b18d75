package terragrunt

import (
	"regexp"
	"slices"
)

// Differs returns a variable that the unit was worked out from, and that a process sets otherwise, or "" if there is
// none.
func (u *Unit) Differs(lookUp func(name string) (string, bool)) string {
	names := []string{"TG_SOURCE_MAP"}
	if u.env != nil { // without it, whatever was concluded holds in any environment
		names = append(names, u.Variables...)
	}
	for _, name := range names {
		if text, set := lookUp(name); text != u.env[name].Text || set != u.env[name].Set {
			return name
		}
	}
	return ""
}

var askedFor = regexp.MustCompile(`get_env\(\s*\\?"([^"\\]+)`)

// AllVariables returns the environment variables that the unit's files ask for, for any purpose, and those that were
// passed on to it.
func (u *Unit) AllVariables() []string {
	names := slices.Clone(u.Variables)
	for name, value := range u.env {
		if value.FromProcess {
			names = append(names, name)
		}
	}
	for _, file := range u.AllReads() {
		src, _ := u.reader.tree.Read(file) // a folder asks for nothing
		for _, match := range askedFor.FindAllSubmatch(src, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}
