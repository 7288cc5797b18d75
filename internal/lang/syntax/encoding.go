package syntax

import (
	"bytes"
	"errors"
	"io/fs"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/inuse"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Unreadable returns the fault of a file that a folder lists and that cannot be read.
func Unreadable(name string, err error) diag.Diagnostic {
	if errors.Is(err, fs.ErrNotExist) {
		return diag.Diagnostic{
			Pos:     diag.Start(name),
			Message: "the file is a link that leads nowhere",
			Hint:    "correct the link, or remove it",
		}
	}
	hint := "put a readable file in its place, or remove it"
	if errors.Is(err, inuse.Err) {
		hint = inuse.Remedy
	}
	return diag.Diagnostic{Pos: diag.Start(name), Message: "the file cannot be read: " + err.Error(), Hint: hint}
}

// Encrypted reports whether a file is one that git-crypt has not unlocked.
func Encrypted(src []byte) bool { return bytes.HasPrefix(src, []byte("\x00GITCRYPT")) }

const bom = "\uFEFF"

// TrimBOM drops the byte order mark that Windows editors put before UTF-8.
func TrimBOM(src []byte) []byte { return bytes.TrimPrefix(src, []byte(bom)) }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Normalize drops a byte order mark, and turns every line end into LF.
// It must not be used to judge a file that an engine reads, since the engines are less forgiving.
func Normalize(src []byte) []byte { return []byte(lineEnds.Replace(string(TrimBOM(src)))) }

// Decode returns a file as UTF-8 without a byte order mark. If it starts with a mark, that says how it is encoded.
func Decode(src []byte) []byte {
	// A broken character becomes U+FFFD, and is no error.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), src)
	return text
}

// Encoding returns the fault of a file that was saved as UTF-16, or nil for any other.
func Encoding(name string, src []byte) *diag.Diagnostic {
	marked := bytes.HasPrefix(src, []byte{0xFF, 0xFE}) || bytes.HasPrefix(src, []byte{0xFE, 0xFF})
	bare := len(src) >= 4 && (src[0] == 0 && src[2] == 0) != (src[1] == 0 && src[3] == 0)
	if !marked && !bare {
		return nil
	}
	return &diag.Diagnostic{
		Pos: diag.Start(name), Message: "the file is UTF-16, and only UTF-8 is read", Hint: "save it as UTF-8",
	}
}

var mergeMarker = lazyregexp.New(`(?m)^(<{7}|\|{7}|>{7})([ \t]|\r?$)|^={7}[ \t]*\r?$`)

// IsMergeMarker reports whether a line is one that git puts around the sides of a conflict.
func IsMergeMarker(line []byte) bool { return mergeMarker.Match(line) }

// MergeConflict returns the fault of a file with the markers of an unfinished merge, or nil.
// Call it only for a file that has failed to parse, since a heredoc may hold such lines.
func MergeConflict(name string, src []byte) *diag.Diagnostic {
	found := mergeMarker.FindIndex(TrimBOM(src))
	if found == nil {
		return nil
	}
	return &diag.Diagnostic{
		Pos:     diag.At(name, TrimBOM(src), found[0]),
		Message: "the file holds an unresolved merge conflict",
		Hint:    "keep one side of each conflict and delete the marker lines",
	}
}

// commonCause explains a failed parse by a byte order mark, CR line ends or a merge conflict. It
// returns nil for other causes.
func commonCause(name string, src []byte, isJSON bool) *diag.Diagnostic {
	if isJSON && bytes.HasPrefix(src, []byte(bom)) {
		return &diag.Diagnostic{
			Pos:     diag.Start(name),
			Message: "the file starts with a byte order mark, which the engines refuse in JSON",
			Hint:    "save it as UTF-8 without a BOM",
		}
	}
	if !isJSON && bytes.Contains(src, []byte("\r")) && !bytes.Contains(src, []byte("\n")) {
		return &diag.Diagnostic{
			Pos:     diag.Start(name),
			Message: "the file's lines end in CR alone, which the engines do not take for a line end",
			Hint:    "save it with LF or CRLF",
		}
	}
	return MergeConflict(name, src)
}
