package workspace

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// CaseHint is the hint for a path that is in the wrong letter case.
const CaseHint = "match the letter case: Windows and macOS overlook the difference, and Linux does not"

// WithSpelling returns the diagnostic of a missing name with its [Tree.SpellingNote] and [CaseHint], if it has a note.
func (t *Tree) WithSpelling(d diag.Diagnostic, name, written string) diag.Diagnostic {
	if note := t.SpellingNote(name, written); note != "" {
		d.Message, d.Hint = d.Message+note, CaseHint
	}
	return d
}

// SpellingNote returns the end of a message that says how a missing name is really spelled, or "" unless it is missing
// only for its letter case. written is the path that has led to the name, as that message may quote it. The note is in
// the same form, so it shows no more of the name.
func (t *Tree) SpellingNote(name, written string) string {
	actual, found := t.inAnyCase(name)
	if spelled := respell(written, actual); found && spelled != written {
		return "; it is spelled " + spelled
	}
	for link := range Upward(actual, ".") {
		target, err := t.ReadLink(link)
		if err != nil {
			continue
		}
		actual, found := t.inAnyCase(Join(path.Dir(link), target))
		if spelled := respell(target, actual); found && spelled != target {
			return "; the target of the link " + path.Base(link) + " is spelled " + spelled
		}
	}
	return ""
}

// inAnyCase returns a name with each element in the letter case that its folder lists, and whether that exists.
func (t *Tree) inAnyCase(name string) (actual string, found bool) {
	actual = "."
	for element := range strings.SplitSeq(name, "/") {
		actual = path.Join(actual, t.spelling(actual, element))
	}
	_, err := fs.Lstat(t, actual)
	return actual, err == nil
}

// respell gives a written path the letter case of the name that it leads to, from its end as far as the two agree.
func respell(written, name string) string {
	elements := strings.Split(strings.ReplaceAll(written, `\`, "/"), "/")
	changed := false
	for i, element := range slices.Backward(elements) {
		if element == "" || element == "." {
			continue
		}
		base := path.Base(name)
		if !strings.EqualFold(element, base) {
			break
		}
		changed = changed || element != base
		elements[i], name = base, path.Dir(name)
	}
	if !changed {
		return written
	}
	return strings.Join(elements, "/")
}
