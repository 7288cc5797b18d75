package validate

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/lockaudit/lockaudit/internal/command/scratch"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// engineError is an error of init or validate, with no credential and no scratch path in it.
type engineError struct {
	summary string
	detail  string    // its first paragraph, on one line
	block   string    // the one that it lies in, such as resource "aws_eip" "nat"
	at      diag.Span // the file is named as the engine names it: from the root. It is zero if there is none
}

// errorOf converts an error of validate -json that has run below top.
func errorOf(d tfjson.Diagnostic, top string) engineError {
	detail, _, _ := strings.Cut(scratch.CleanOutput(d.Detail, top), "\n\n")
	e := engineError{summary: oneLine(scratch.CleanOutput(d.Summary, top)), detail: oneLine(detail)}
	if d.Range != nil {
		file := filepath.ToSlash(strings.TrimPrefix(d.Range.Filename, top))
		e.at = diag.Span{Filename: file, Line: d.Range.Start.Line, Column: d.Range.Start.Column}
	}
	if d.Snippet != nil && d.Snippet.Context != nil {
		e.block = *d.Snippet.Context
	}
	return e
}

// place matches the line with which the engine starts to quote a file.
var place = lazyregexp.New(`(?m)^  on (.+) line (\d+)(?:, in (.+))?:$`)

// parseErrors reads the errors out of init's text. Only recent releases can print them as JSON.
func parseErrors(output string) (found []engineError) {
	for _, message := range strings.Split("\n"+output, "\nError: ")[1:] {
		message, _, _ = strings.Cut(message, "\nWarning: ")
		paragraphs := strings.Split(strings.TrimSpace(message), "\n\n")
		e := engineError{summary: oneLine(paragraphs[0])}
		if m := place.FindStringSubmatch(message); m != nil {
			line, _ := strconv.Atoi(m[2]) // it is all digits
			e.at, e.block = diag.Span{Filename: filepath.ToSlash(m[1]), Line: line, Column: 1}, m[3]
		}
		if rest := slices.DeleteFunc(paragraphs[1:], place.MatchString); len(rest) > 0 {
			e.detail = oneLine(rest[0])
		}
		found = append(found, e)
	}
	return found
}

// oneLine joins the lines of the engine's text, and hides the credentials in it.
func oneLine(words string) string {
	return source.RedactMessage(strings.Join(strings.Fields(words), " "))
}

// inPackage returns the key under which init has installed the package that an error lies in, such as eks.kms, and the
// file's name in that package. It reports false for an error in the user's own files.
func (e engineError) inPackage() (key, file string, ok bool) {
	_, rest, ok := strings.Cut("/"+e.at.Filename, "/"+filename.DataDir+"/modules/")
	key, file, _ = strings.Cut(rest, "/")
	return key, file, ok
}

// identity is what stays the same about an error while the versions around it move.
type identity struct{ where, block, summary, detail string }

// changeable matches the parts of a message that move with a release: a position in a file, a list of the values that
// are allowed, and all that follows the first sentence, such as a suggestion.
var changeable = lazyregexp.New(`\S+:\d+,\d+(-[\d,]+)?|one of \[.*?\]|\.( .*)?$`)

// identity leaves out the line, and in a package the file too, since another release may have the block elsewhere.
func (e engineError) identity() identity {
	key, _, _ := e.inPackage()
	stable := func(words string) string { return changeable.ReplaceAllString(words, "") }
	return identity{cmp.Or(key, e.at.Filename), e.block, stable(e.summary), stable(e.detail)}
}

// without returns the errors that old does not have, in the order of their places. Each old one excuses only one.
func without(all, old []engineError) []engineError {
	excused := map[identity]int{}
	for _, e := range old {
		excused[e.identity()]++
	}
	all = slices.SortedFunc(slices.Values(all), func(a, b engineError) int { // the engine's own order varies
		return cmp.Or(cmp.Compare(a.at.Filename, b.at.Filename), a.at.Line-b.at.Line,
			cmp.Compare(a.summary, b.summary), cmp.Compare(a.detail, b.detail))
	})
	return slices.DeleteFunc(all, func(e engineError) bool {
		excused[e.identity()]--
		return excused[e.identity()] >= 0
	})
}
