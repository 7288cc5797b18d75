package dependency

import (
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// listTags fills in the tags of a git module that the call can move to, and the one that it is on.
func (a *Available) listTags(ctx context.Context) error {
	refs, err := a.gatherer.Downloads.Refs(ctx, a.Root, a.Call)
	if err != nil {
		return err
	}
	a.useTags(refs)
	return nil
}

// useTags is [Available.listTags] once the repository's tags are known.
func (a *Available) useTags(refs *git.Refs) {
	a.tags = refs.Tags
	key := tagListKey{refs, a.Call.Tag(), a.Call.Source.Parsed().Subdir}
	if key.current != "" {
		a.Current = new(a.releaseOfTag(key.current))
	}
	a.Releases = a.lists.tags.Get(key, func() (releases []Release) {
		isWanted := isLike(key.current)
		if key.current == "" {
			isWanted = usualReleases(a.tags, key.folder)
		}
		for name := range a.tags {
			if isWanted(name) {
				releases = append(releases, a.releaseOfTag(name))
			}
		}
		slices.SortFunc(releases, Compare)
		return releases
	})
}

// releaseOfTag returns a tag as a release. Its version is zero if the tag is neither a version nor a date.
func (a *Available) releaseOfTag(name string) Release {
	t, _ := source.ParseTag(name)
	return Release{Version: t.Version, Name: name, Commit: a.tags[name]}
}

// isLike returns a test for the tags that a call can move to from its current one: those of the same series and form,
// with at least as many numbers. That keeps a call on v1.2.0 from moving to a date, or to a tag such as v2, which its
// owner moves. A call on a lone number moves only to another, and one on any other name to none.
func isLike(current string) func(name string) bool {
	like, isRelease := source.ParseTag(current)
	return func(name string) bool {
		t, ok := source.ParseTag(name)
		if !ok || !isRelease {
			return name == current
		}
		sameNumbers := t.Numbers >= like.Numbers && (like.Numbers > 1 || t.Numbers == 1)
		return t.Series == like.Series && t.DateForm == like.DateForm && sameNumbers
	}
}

// usualReleases returns a test for the tags that a call on no tag can move to. Those are the full versions, or else the
// dates, in the series of its folder, or else with no prefix, or else in any series.
func usualReleases(tags source.Tags, folder string) func(name string) bool {
	own := tags.SeriesFor(folder)
	for _, anySeries := range []bool{false, true} {
		for _, dated := range []bool{false, true} {
			fits := func(name string) bool {
				t, _ := source.ParseTag(name)
				return t.Numbers == 3 && t.IsDated() == dated && (anySeries || source.SeriesOf(name) == own)
			}
			for name := range tags {
				if fits(name) {
					return fits
				}
			}
		}
	}
	return func(string) bool { return false }
}

// Named returns the git tag of exactly this name, even if it is no version or is not among the releases. It reports
// false if there is none, or if the tag clearly belongs to another module of the repository.
// The version is zero if it cannot be compared with the current one, as a date cannot with v1.0.0.
func (a *Available) Named(name string) (Release, bool) {
	if a.tags[name] == "" || a.isOfAnotherModule(name) {
		return Release{}, false
	}
	named, _ := source.ParseTag(name)
	if current, ok := source.ParseTag(a.CurrentName()); ok && current.IsDated() != named.IsDated() {
		return Release{Name: name, Commit: a.tags[name]}, true
	}
	return a.releaseOfTag(name), true
}

// purpose matches a prefix that says what a tag is for, and not which module it is of.
var purpose = lazyregexp.New(
	`(?i)^(releases?|version|(hot|bug)?fix|patch|build|nightly|snapshot|pre|rc|alpha|beta|stable|lts)$`)

// isOfAnotherModule reports whether a tag is a release in another series than the call's, and than its folder's.
func (a *Available) isOfAnotherModule(name string) bool {
	folder, series := a.Call.Source.Parsed().Subdir, source.SeriesOf(name)
	named, isRelease := source.ParseTag(name)
	current, onRelease := source.ParseTag(a.CurrentName())
	// A lone number, as in ticket-123, makes a series only where the call is on one too.
	if !isRelease || named.Ambiguous && !current.Ambiguous || purpose.MatchString(series) {
		return false
	}
	if source.IsForFolder(name, folder) {
		return false
	}
	if !onRelease {
		return series != "" && source.Tags(a.tags).SeriesFor(folder) != ""
	}
	own := source.SeriesOf(a.Current.Name)
	return series != own && (series != "" || !purpose.MatchString(own))
}
