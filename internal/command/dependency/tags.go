package dependency

import (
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

func parseTag(name, commit string) (tag, bool) {
	t, ok := source.ParseTag(name)
	return tag{Release{t.Version, name, commit}, t.Series, t.Numbers}, ok
}

// listTags offers the tags that are like the call's own: of its series, and with as many numbers if there are such.
// That keeps a call on v1.2.0 from moving to a tag such as v2, which its owner moves, or to a date.
func (o *Available) listTags(ctx context.Context) error {
	refs, err := o.gatherer.Downloads.Refs(ctx, o.Root, o.Call)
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
	like := tag{numbers: 3}
	if own, ok := o.currentTag(refs, tags); ok {
		like, o.Current = own, &own.Release
	}
	if o.Current != nil || slices.ContainsFunc(tags, func(t tag) bool { return t.series == "" }) {
		tags = slices.DeleteFunc(tags, func(t tag) bool { return t.series != like.series })
	}
	for _, t := range tags {
		if t.numbers >= like.numbers && (like.numbers > 1 || t.numbers == 1) {
			o.Releases = append(o.Releases, t.Release)
		}
	}
	return nil
}

// currentTag returns the tag that a call is on. For a commit, the comment beside the source says which is meant.
func (o *Available) currentTag(refs *git.Refs, tags []tag) (tag, bool) {
	switch pin, ref := o.Call.Pin(); pin {
	case source.Tag:
		_, name := source.SplitRef(ref)
		return parseTag(name, refs.Tags[name])
	case source.Commit:
		atCommit := slices.DeleteFunc(slices.Clone(tags), func(t tag) bool {
			return !strings.HasPrefix(t.Commit, strings.ToLower(ref))
		})
		words := o.commentWords(o.Call.Pos)
		for _, among := range [][]tag{atCommit, tags} { // the tag in the comment may have been moved since
			if i := slices.IndexFunc(among, func(t tag) bool { return slices.Contains(words, t.Name) }); i >= 0 {
				return among[i], true
			} else if len(among) > 0 && len(atCommit) > 0 {
				return among[len(among)-1], true
			}
		}
	default:
	}
	return tag{}, false
}

var commentAfterString = regexp.MustCompile(`"[^"]*(?:#|//)([^"]*)$`)

// commentWords returns the words of the comment that ends a line.
func (o *Available) commentWords(at diag.Span) []string {
	content, _ := o.gatherer.Workspace.Read(at.Filename) // a line that a tool has generated has no comment
	lines := strings.Split(string(content), "\n")
	if at.Line < 1 || at.Line > len(lines) {
		return nil
	}
	return strings.FieldsFunc(commentAfterString.FindString(lines[at.Line-1]), func(c rune) bool {
		return strings.ContainsRune("\"# \t\r,;()", c)
	})
}
