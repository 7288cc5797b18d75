package edit

import (
	"bytes"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/comment"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// StaleComment is a line of prose, in or just above a call, that names the tag which the call has left.
type StaleComment struct {
	At  diag.Span
	Tag string
}

// retagging is the move of a git call, as its comments have to follow it.
type retagging struct {
	from, to             string // the tags; from is "" if there was none
	fromCommit, toCommit string // "" where the call is not on a commit
}

// retag rewrites the comments that give the tag of the call whose source is at a span, and notes those that name the
// earlier tag in prose. Where the call is to be on a commit and no comment gives its tag, it adds one. It does nothing
// where no comment can stand, as in JSON.
func (f *Files) retag(at diag.Span, move retagging) {
	p, err := f.find(at, "")
	if err != nil || p.isJSON() {
		return
	}
	words := comment.Around(p.current, at.Line)
	var rewritten []int // lines
	for _, w := range words {
		switch {
		case move.from == "" || !w.Mentions(move.from):
		case w.Names(move.from) && (w.IsLabel || move.toCommit != "" && p.opensComment(w)):
			p.queue(splice{start: w.Offset, end: w.Offset + len(w.Text), text: move.to})
			rewritten = append(rewritten, w.Line)
		case move.from != move.to:
			f.noteStale(StaleComment{diag.Span{Filename: p.name, Line: w.Line, Column: 1}, move.from})
		}
	}
	for _, w := range words {
		if slices.Contains(rewritten, w.Line) {
			p.replaceCommit(w, move)
		}
	}
	if len(rewritten) == 0 && move.toCommit != "" && p.quoted {
		p.addComment(move.to)
	}
}

// noteStale records a comment once, however many roots read its file.
func (f *Files) noteStale(c StaleComment) {
	if !slices.Contains(f.StaleComments, c) {
		f.StaleComments = append(f.StaleComments, c)
	}
}

// commentOpening matches what may stand between a source and its tag, as in "# v1.0.0, for the audit".
var commentOpening = lazyregexp.New(`(?i)^\s*(?:#|//|/\*)\s*(?:(?:tag|ref|version|release|frozen)\s*[:=]?\s*)?$`)

// opensComment reports whether a word begins the comment after the place. Beside a commit, that is the commit's tag.
func (p place) opensComment(w comment.Word) bool {
	return w.Beside && w.Offset >= p.end && commentOpening.Match(p.current[p.end:w.Offset])
}

// replaceCommit rewrites the earlier commit where a word ends in it, as the link in "# v1.0.0 = LINK" does.
func (p place) replaceCommit(w comment.Word, move retagging) {
	end := w.Offset + len(w.Text)
	if move.fromCommit != "" && move.toCommit != "" && bytes.HasSuffix(p.current[:end], []byte(move.fromCommit)) {
		p.queue(splice{start: end - len(move.fromCommit), end: end, text: move.toCommit})
	}
}

// addComment writes a comment after a quoted source.
func (p place) addComment(text string) {
	end := p.argumentEnd(p.end)
	rest := bytes.TrimSpace(p.current[p.end:end])
	if len(rest) == 0 || rest[0] == '#' || bytes.HasPrefix(rest, []byte("//")) {
		// Before the user's own comment; anything else, such as a closing brace, must not end up inside ours.
		end = p.end
	}
	p.queue(splice{start: end, end: end, text: " # " + text, mayMisalign: true})
}
