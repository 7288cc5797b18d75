package modules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/comment"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// gitRef is what a repository has shown of a call's ref.
type gitRef struct {
	pin Pin    // "" if the repository does not have the ref
	tag string // that a commit stands for, or ""
}

// Pin returns how firmly the call is pinned, and to what: a version, a constraint, a ref or a checksum.
// Where git was asked, it says whether a ref is a tag, a branch or a commit. Otherwise the ref's spelling decides.
func (c *Call) Pin() (Pin, string) {
	pin, to := c.Source.Pin(c.Version.Text)
	if c.ref != nil && c.ref.pin != "" {
		pin = c.ref.pin
	}
	return pin, to
}

// Tag returns the name of the git tag that the call is on, or "". For a call on a commit it is the tag which that
// commit stands for, and is known only where git was asked.
func (c *Call) Tag() string {
	switch pin, ref := c.Pin(); {
	case pin == Tag && c.Source.Kind.HasTags():
		_, name := source.SplitRef(ref)
		return name
	case c.ref != nil:
		return c.ref.tag
	}
	return ""
}

// Commit returns the commit that the call names, or "" if it is pinned in another way. The tag is for showing
// the commit to a person, and may be "". It may be only what a comment on the call claims, as after a tag has moved.
func (c *Call) Commit() (commit, tag string) {
	pin, commit := c.Pin()
	switch {
	case pin != Commit:
		return "", ""
	case c.Source.IsPrivate() || c.loader == nil:
		return commit, ""
	case c.Tag() != "":
		return commit, c.Tag()
	}
	// An audit has no use for the comments, so they are read only now.
	return commit, c.loader.claimedTags.Get(*c.WrittenCall, func() string {
		return source.TagIn(c.loader.wordsAround(c))
	})
}

// wordsAround returns the words of a call's comments.
func (l *Loader) wordsAround(call *Call) []comment.Word {
	content, _ := l.files.Tree().Read(call.Pos.Filename) // a line that a tool has generated has no comment
	return comment.Around(content, call.Pos.Line)
}

// learnRef notes in a git call what its download has shown of its ref.
func (l *Loader) learnRef(call *Call, d Download) {
	if !call.Source.Kind.HasTags() {
		return
	}
	call.ref = &gitRef{pin: d.Pin}
	if pin, _ := call.Pin(); pin == Commit && len(d.Tags) > 0 {
		call.ref.tag = l.commitTags.Get(*call.WrittenCall, func() string { return l.tagOfCommit(call, d.Tags) })
	}
}

// tagOfCommit returns the tag that a call's commit stands for, or "".
func (l *Loader) tagOfCommit(call *Call, tags source.Tags) string {
	var words []comment.Word
	for _, w := range l.wordsAround(call) {
		if w.IsLabel || w.Beside { // any other is prose
			words = append(words, comment.Word{Text: w.Text}) // with no place, it is the same in other files
		}
	}
	s := call.Source.Actual()
	return l.spelledTags.Get(commitSpelling{s, fmt.Sprint(words)}, func() string {
		return tags.OfCommit(s.Parameter("ref"), s.Subdir, words)
	})
}

// commitSpelling is a call on a commit, with the words of its comments. Many roots have the same one, and each search
// goes through all the tags of the repository.
type commitSpelling struct {
	source source.Source
	words  string
}
