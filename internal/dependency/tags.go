package dependency

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// tag is a release in git. A repository with several modules gives each a series, such as vpc/ in vpc/v1.2.0.
type tag struct {
	Release
	series  string
	numbers int // how many the name has
}

// parseTag reads a git tag as a release. It reports false if the name ends in no version.
func parseTag(name, commit string) (tag, bool) {
	t, ok := source.ParseTag(name)
	return tag{Release{t.Version, name, commit}, t.Series, t.Numbers}, ok
}

// listTags fills in the tags of a git module that the call can move to, and the one that it is on.
func (a *Available) listTags(ctx context.Context) error {
	refs, err := a.gatherer.Downloads.Refs(ctx, a.Root, a.Call)
	if err != nil {
		return err
	}
	var tags []tag
	for name, commit := range refs.Tags {
		if t, ok := parseTag(name, commit); ok {
			tags = append(tags, t)
		}
	}
	slices.SortFunc(tags, func(a, b tag) int { return Compare(a.Release, b.Release) })
	var current *tag
	if t, ok := a.currentTag(refs, tags); ok {
		current, a.Current = &t, &t.Release
	}
	a.Releases = releasesLike(current, tags)
	return nil
}

// releasesLike returns the tags that a call can move to from its current one, which may be nil: those of the same
// series, with at least as many numbers. That keeps a call on v1.2.0 from moving to a date, or to a tag such as v2,
// which its owner moves. A call on a lone number moves only to another.
func releasesLike(current *tag, tags []tag) (releases []Release) {
	like := cmp.Or(current, &tag{numbers: 3})
	anySeries := current == nil && !slices.ContainsFunc(tags, func(t tag) bool { return t.series == "" })
	for _, t := range tags {
		sameForm := t.numbers >= like.numbers && (like.numbers > 1 || t.numbers == 1)
		if sameForm && (anySeries || t.series == like.series) {
			releases = append(releases, t.Release)
		}
	}
	return releases
}

// currentTag returns the tag that a call is on, given the repository's tags with the oldest first. It reports false for
// a call on a branch, or on a commit that no tag can be found for.
func (a *Available) currentTag(refs *git.Refs, tags []tag) (tag, bool) {
	switch pin, ref := a.Call.Pin(); pin {
	case source.Tag:
		_, name := source.SplitRef(ref)
		return parseTag(name, refs.Tags[name])
	case source.Commit:
		return tagOfCommit(tags, ref, a.commentWords(a.Call.Pos))
	default:
		return tag{}, false
	}
}

// tagOfCommit returns the tag that a commit stands for. Among the tags at the commit, that is the one which
// the words of a comment name, or else the newest. If none is at the commit, it is any that the comment
// names, since tags get moved.
func tagOfCommit(tags []tag, commit string, comment []string) (tag, bool) {
	atCommit := slices.DeleteFunc(slices.Clone(tags), func(t tag) bool {
		return !strings.HasPrefix(t.Commit, strings.ToLower(commit))
	})
	if len(atCommit) > 0 {
		tags = atCommit
	}
	if i := slices.IndexFunc(tags, func(t tag) bool { return slices.Contains(comment, t.Name) }); i >= 0 {
		return tags[i], true
	}
	if len(atCommit) > 0 {
		return atCommit[len(atCommit)-1], true
	}
	return tag{}, false
}

var commentAfterString = regexp.MustCompile(`"[^"]*(?:#|//)([^"]*)$`)

// commentWords returns the words of the comment at the end of a span's first line, such as the tag beside a commit.
func (a *Available) commentWords(at diag.Span) []string {
	content, _ := a.gatherer.Workspace.Read(at.Filename) // a line that a tool has generated has no comment
	lines := strings.Split(string(content), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return nil
	}
	return strings.FieldsFunc(commentAfterString.FindString(lines[at.Line-1]), func(c rune) bool {
		return strings.ContainsRune("\"# \t\r,;()", c)
	})
}
