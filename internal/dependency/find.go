package dependency

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ErrUnused is wrapped in the error for a word that names nothing which the roots were seen to use.
var ErrUnused = errors.New("no root that could be seen uses")

// Find returns every use of the dependency that a user's word names. It fails if the word fits none, or several.
// The name of a git repository stands for all its series of tags, and HOST/PATH//. for the one with no prefix.
// A module's short name counts only where nothing has the word as its name.
func Find(word string, roots []*facts.Root) ([]Use, error) {
	var uses []Use
	for _, r := range roots {
		uses = append(uses, UsesIn(r)...)
	}
	found := usesNamed(word, uses)
	var meant []Use
	for _, u := range found {
		meant = append(meant, u.whole())
	}
	if len(found) == 0 {
		meant = meaningsOfShortName(word, uses)
	}
	var names, addresses []string
	for _, u := range meant {
		names, addresses = append(names, string(u.Kind)+" "+u.Name), append(addresses, u.Address)
	}
	switch {
	case len(text.Distinct(names)) > 1:
		return nil, fmt.Errorf("%q fits %s: name one of them", word, strings.Join(text.Distinct(addresses), " and "))
	case len(found) > 0:
		return found, nil
	case len(meant) > 0:
		return usesNamed(meant[0].Name, uses), nil
	}
	if caller := downloadedCallerOf(word, roots); caller != "" {
		return nil, fmt.Errorf("%s is only called from inside %s, which decides its version: upgrade that module",
			source.Redact(word), caller)
	}
	return nil, unusedError(word, uses)
}

const (
	anyEngine = "engine"
	topFolder = "."
)

// unusedError returns the error for a word that names none of some uses, with the name that is nearest to it.
func unusedError(word string, uses []Use) error {
	known := []string{anyEngine}
	for _, u := range uses {
		known = append(known, u.Name, u.whole().Name)
		known = append(known, slices.Concat(u.shortNames(), u.whole().shortNames())...)
	}
	if near, ok := text.Nearest(word, text.Distinct(known)); ok {
		return fmt.Errorf("%w %q: did you mean %s?", ErrUnused, source.Redact(word), near)
	}
	return fmt.Errorf("%w %q: lockaudit list names what they use", ErrUnused, source.Redact(word))
}

// usesNamed returns the uses that a word from the command line names. After the // of a module, the word has a series
// of tags, or else a folder. A series includes the calls to its folder that are on no release.
func usesNamed(word string, uses []Use) []Use {
	name, folder := cutFolder(word)
	uses = slices.DeleteFunc(slices.Clone(uses), func(u Use) bool {
		return !u.whole().isNamedBy(name) || folder != "" && u.Kind != Module
	})
	if folder == "" {
		return uses
	}
	isSeries := slices.ContainsFunc(uses, func(u Use) bool { return u.series() == folder })
	return slices.DeleteFunc(uses, func(u Use) bool {
		if isSeries && u.series() != "" {
			return u.series() != folder
		}
		return path.Clean(u.Call.Source.Parsed().Subdir) != folder
	})
}

// cutFolder splits a word at the // of a module. Any spelling of a git source gives the name of its repository.
func cutFolder(word string) (name, folder string) {
	name, folder = source.CutSubdir(word)
	if spelt, err := source.Parse(word, lockfile.Terraform); err == nil && spelt.Kind.HasTags() {
		name = spelt.Repository()
		if folder != topFolder {
			folder = spelt.Subdir
		}
	}
	return name, folder
}

// isNamedBy reports whether a word is the use's name. That of a module may be with or without its registry's host.
func (u Use) isNamedBy(word string) bool {
	switch u.Kind {
	case Provider:
		return facts.Names(word, u.Provider.Address)
	case Engine:
		return slices.Contains([]string{anyEngine, u.Name, strings.ToLower(u.Root.Engine.Name.Title())}, word)
	default:
		_, withoutHost, _ := strings.Cut(u.Address, "/")
		return u.Call.Source.Kind.HasVersions() && strings.EqualFold(word, withoutHost) ||
			strings.EqualFold(strings.TrimSuffix(word, ".git"), u.Address)
	}
}

// meaningsOfShortName returns a use of each repository, series or other module that has a word as its short name.
func meaningsOfShortName(word string, uses []Use) (meant []Use) {
	isWord := func(short string) bool { return strings.EqualFold(short, word) }
	for _, u := range uses {
		for _, candidate := range []Use{u.whole(), u} {
			if u.Kind == Module && slices.ContainsFunc(candidate.shortNames(), isWord) {
				meant = append(meant, candidate)
				break
			}
		}
	}
	return meant
}

// repositoryPrefix is how the registries have a module's repository named, as in terraform-aws-eks.
var repositoryPrefix = regexp.MustCompile(`^terraform-[^-]+-`)

// shortNames returns the words that people call a provider or a module by.
func (u Use) shortNames() []string {
	switch name, series := source.CutSubdir(u.Name); {
	case u.Kind != Module:
		return []string{path.Base(name)}
	case u.Call.Source.Kind.HasVersions():
		return []string{path.Base(path.Dir(name))}
	case series == "":
		return []string{path.Base(name), repositoryPrefix.ReplaceAllString(path.Base(name), "")}
	case u.Call.Source.Parsed().Subdir == "":
		return []string{series, path.Base(series)}
	default:
		return []string{series, path.Base(series), path.Base(u.Call.Source.Parsed().Subdir)}
	}
}

// downloadedCallerOf returns the name of a downloaded module that calls the one which a word names, or "".
func downloadedCallerOf(word string, roots []*facts.Root) string {
	for _, r := range roots {
		for _, call := range r.Calls {
			u, ok := OfCall(r, call.Call)
			if !ok || call.Caller.Package == nil {
				continue
			}
			if only := []Use{u}; len(usesNamed(word, only)) > 0 || len(meaningsOfShortName(word, only)) > 0 {
				return call.Caller.Package.Name
			}
		}
	}
	return ""
}
