package source

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/comment"
)

// SeriesOf returns the folder that a tag's series is named by, such as vpc for vpc/v1.2.0 or vpc-20240301. It is "" for
// a tag that has no prefix, or is no release.
func SeriesOf(tag string) string {
	t, _ := ParseTag(tag)
	return strings.Trim(t.Series, "/_@-")
}

// IsForFolder reports whether a tag's series is named after a folder of its repository, or after one above that.
// Both vpc-v1.2.0 and aws/vpc/v1.2.0 are for modules/vpc/peering.
func IsForFolder(tag, folder string) bool {
	series := SeriesOf(tag)
	return series != "" && slices.Contains(strings.Split(folder, "/"), path.Base(series))
}

// Tags holds the commit of each tag of a repository, by the tag's name.
type Tags map[string]string

// SeriesFor returns the series that is named after a folder, or "" if there is none. Of several, it returns the one for
// the deepest folder.
func (tags Tags) SeriesFor(folder string) string {
	for ; strings.Trim(folder, "./") != ""; folder = path.Dir(folder) {
		var found []string
		for tag := range tags {
			if base := path.Base(folder); strings.Contains(tag, base) && IsForFolder(tag, base) {
				found = append(found, SeriesOf(tag))
			}
		}
		if slices.Contains(found, folder) {
			return folder
		}
		if len(found) > 0 {
			return slices.Min(found)
		}
	}
	return ""
}

// OfCommit returns the tag that a commit stands for, in a call to a folder and with some words in its comments, or "".
//
// That is a release at the commit: one that the comments name, or else the newest that is not another module's. If
// there is none, it is any tag that the comments name, since tags get moved.
func (tags Tags) OfCommit(commit, folder string, words []comment.Word) string {
	commit, own := strings.ToLower(commit), tags.SeriesFor(folder)
	isOwn := func(tag string) bool { return SeriesOf(tag) == own }
	isSpelt := func(tag string) bool {
		return slices.ContainsFunc(words, func(w comment.Word) bool { return w.Text == tag })
	}
	isNamed := func(tag string) bool {
		return slices.ContainsFunc(words, func(w comment.Word) bool { return w.Names(tag) })
	}
	isAtCommit := func(tag string) bool { return strings.HasPrefix(tags[tag], commit) && isRelease(tag) }
	var candidates []string
	for tag := range tags {
		if (isAtCommit(tag) || isNamed(tag)) && (own == "" || isOwn(tag) || SeriesOf(tag) == "" || isSpelt(tag)) {
			candidates = append(candidates, tag)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	return slices.MaxFunc(candidates, func(a, b string) int {
		return cmp.Or(prefer(a, b, isAtCommit, isSpelt, isNamed, isOwn, isVersion), CompareTags(a, b))
	})
}

// TagIn returns the release that the comments of a call give as its tag, or "". With no repository to ask, that is the
// first word beside the source, or else a label. A bare number or a link is none.
func TagIn(words []comment.Word) string {
	var candidates []comment.Word
	if first := slices.IndexFunc(words, func(w comment.Word) bool { return w.Beside }); first >= 0 {
		candidates = append(candidates, words[first])
	}
	for _, w := range words {
		if w.IsLabel {
			candidates = append(candidates, w)
		}
	}
	for _, w := range candidates {
		tag, isRelease := ParseTag(w.Text)
		isNumber := strings.Trim(w.Text, "0123456789") == "" && !tag.IsDated()
		if isRelease && !isNumber && (!tag.Ambiguous || tag.IsDated()) && !strings.Contains(w.Text, "://") {
			return w.Text
		}
	}
	return ""
}

// prefer orders two tags by the first quality that only one of them has. That one comes last.
func prefer(a, b string, qualities ...func(tag string) bool) int {
	for _, has := range qualities {
		switch hasA := has(a); {
		case hasA == has(b):
		case hasA:
			return 1
		default:
			return -1
		}
	}
	return 0
}
