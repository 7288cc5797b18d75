package dependency

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ErrUnused is wrapped in the error for a word that names nothing which the roots were seen to use.
var ErrUnused = errors.New("no root that could be seen uses")

// Find returns every use of the dependency that a user's word names. It fails if the word fits none, or several.
// The name of a git repository stands for all its series of tags, and HOST/PATH//. for the one with no prefix.
// A module's short name counts only where nothing has the word as its name.
func Find(word string, roots []*facts.Root) ([]Use, error) {
	uses := usesInAll(roots)
	switch name, err := nameMeantBy(word, uses); {
	case err != nil:
		return nil, err
	case name != "":
		return usesNamed(name, uses), nil
	}
	if caller := downloadedCallerOf(word, roots); caller != "" {
		return nil, fmt.Errorf("%s is only called from inside %s, which decides its version: upgrade that module",
			source.Redact(word), caller)
	}
	return nil, unusedError(word, uses)
}

// MayName reports whether [Find] may give a use in a root for a word, whatever the other roots use.
func MayName(word string, r *facts.Root) bool {
	uses := UsesIn(r)
	name, _ := cutFolder(word)
	return len(usesNamed(name, uses)) > 0 || len(meaningsOfShortName(word, uses)) > 0
}

// FindCalls is [Find] for a command that moves nothing, and for a word that is no provider's. It also finds the calls
// that downloaded modules make, and those to a source with no releases, such as an archive.
func FindCalls(word string, roots []*facts.Root) ([]Use, error) {
	var calls []Use
	for _, r := range roots {
		for _, call := range r.Calls {
			u, hasReleases := OfCall(r, call.Call)
			if !hasReleases {
				u.Name = call.Source.Parsed().Origin() // a label, if the source is private
				u.Address = u.Name
			}
			calls = append(calls, u)
		}
	}
	own := usesInAll(roots)
	// A word that Find takes keeps its meaning, whatever else has the same short name.
	for _, uses := range [][]Use{slices.DeleteFunc(slices.Clone(own), isNoModule), calls} {
		switch name, err := nameMeantBy(word, uses); {
		case err != nil:
			return nil, err
		case name != "":
			return usesNamed(name, calls), nil
		}
	}
	return nil, unusedError(word, slices.Concat(own, calls))
}

func isNoModule(u Use) bool { return u.Kind != Module }

func usesInAll(roots []*facts.Root) (uses []Use) {
	for _, r := range roots {
		uses = append(uses, UsesIn(r)...)
	}
	return uses
}

// nameMeantBy returns the word itself if that is the name of some uses, or else the name that it is short for, or "".
// It fails if the word fits several dependencies.
func nameMeantBy(word string, uses []Use) (string, error) {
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
		// Names that differ only in case are one, since no word could tell them apart.
		names, addresses = append(names, string(u.Kind)+" "+strings.ToLower(u.Name)), append(addresses, u.Address)
	}
	switch {
	case len(text.Distinct(names)) > 1:
		return "", fmt.Errorf("%q fits %s: name one of them", word, strings.Join(text.Distinct(addresses), " and "))
	case len(found) > 0:
		return word, nil
	case len(meant) > 0:
		return meant[0].Name, nil
	}
	return "", nil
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
var repositoryPrefix = lazyregexp.New(`^terraform-[^-]+-`)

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
