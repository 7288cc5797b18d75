package terragrunt

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// DifferingVariable returns an environment variable that the unit was worked out from,
// and for which lookUp gives another value.
// It returns "" if there is none.
func (u *Unit) DifferingVariable(lookUp func(name string) (string, bool)) string {
	env, names := u.file.opts.Env, []string{"TG_SOURCE_MAP"}
	if env != nil { // without it, whatever was concluded holds in any environment
		names = append(names, u.Variables...)
	}
	for _, name := range names {
		if text, set := lookUp(name); text != env[name].Text || set != env[name].Set {
			return name
		}
	}
	return ""
}

var getEnvCall = lazyregexp.New(`get_env\(\s*\\?"([^"\\]+)`)

// AllVariables returns the environment variables that the unit's files ask for, for any purpose, and those that were
// passed on to it.
func (u *Unit) AllVariables() []string {
	names := slices.Clone(u.Variables)
	for name, value := range u.file.opts.Env {
		if value.FromProcess {
			names = append(names, name)
		}
	}
	for _, file := range u.AllReads() {
		src, _ := u.file.reader.tree.Read(file) // a folder asks for nothing
		for _, match := range getEnvCall.FindAllSubmatch(src, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}
