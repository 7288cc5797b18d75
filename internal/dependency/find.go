package dependency

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ErrUnused is wrapped in the error for a word that names nothing which the roots were seen to use.
var ErrUnused = errors.New("no root that could be seen uses")

// Find returns every use of the one dependency that a user's word names. It fails if the word fits none, or several.
func Find(word string, roots []*facts.Root) ([]Use, error) {
	var found []Use
	var known, names, addresses []string
	for _, r := range roots {
		for _, u := range UsesIn(r) {
			known = append(known, u.Name)
			if u.Provider != nil {
				known = append(known, u.Provider.Address.Type)
			}
			if u.isNamedBy(word) {
				found = append(found, u)
				names = append(names, string(u.Kind)+" "+u.Name)
				addresses = append(addresses, u.Address)
			}
		}
	}
	switch {
	case len(text.Distinct(names)) > 1:
		return nil, fmt.Errorf("%q fits %s: name one of them", word, strings.Join(text.Distinct(addresses), " and "))
	case len(found) > 0:
		return found, nil
	}
	if caller := downloadedCallerOf(word, roots); caller != "" {
		return nil, fmt.Errorf("%s is only called from inside %s, which decides its version: upgrade that module",
			source.Redact(word), caller)
	}
	if near, ok := text.Nearest(word, text.Distinct(append(known, anyEngine))); ok {
		return nil, fmt.Errorf("%w %q: did you mean %s?", ErrUnused, source.Redact(word), near)
	}
	return nil, fmt.Errorf("%w %q: lockaudit list names what they use", ErrUnused, source.Redact(word))
}

const anyEngine = "engine"

// isNamedBy reports whether a word from the command line names this use's dependency.
func (u Use) isNamedBy(word string) bool {
	switch u.Kind {
	case Provider:
		return facts.Names(word, u.Provider.Address)
	case Engine:
		return slices.Contains([]string{anyEngine, u.Name, strings.ToLower(u.Root.Engine.Name.Title())}, word)
	default:
		return u.callIsNamedBy(word)
	}
}

// callIsNamedBy reports whether a word names the module that the use calls: by its address, with or without the
// registry's host, or by any spelling of its git source. If the word has a subfolder, that has to match too.
func (u Use) callIsNamedBy(word string) bool {
	name, subdir := source.CutSubdir(word)
	if spelt, err := source.Parse(word, lockfile.Terraform); err == nil && spelt.Kind.HasTags() {
		name, subdir = spelt.Repository(), spelt.Subdir
	}
	if subdir != "" && subdir != u.Call.Source.Parsed().Subdir {
		return false
	}
	_, withoutHost, _ := strings.Cut(u.Address, "/")
	if u.Call.Source.Kind.HasVersions() && strings.EqualFold(name, withoutHost) {
		return true
	}
	return strings.EqualFold(strings.TrimSuffix(name, ".git"), u.Address)
}

// downloadedCallerOf returns the name of a downloaded module that calls the one which a word names, or "".
func downloadedCallerOf(word string, roots []*facts.Root) string {
	for _, r := range roots {
		for _, call := range r.Calls {
			if u, ok := OfCall(r, call.Call); ok && call.Caller.Package != nil && u.isNamedBy(word) {
				return call.Caller.Package.Name
			}
		}
	}
	return ""
}
