package snapshot

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
)

// documentName distinguishes a snapshot from other JSON, including lockaudit's own reports.
const documentName = "lockaudit-snapshot"

// WriteJSON writes the snapshot with its format version.
// It writes only ASCII, since a redirect in PowerShell decodes any other byte with the console's code page.
func (s *Snapshot) WriteJSON(w io.Writer) error {
	var encoded bytes.Buffer
	file := struct {
		Document string `json:"document"`
		*Snapshot
	}{documentName, s}
	if err := render.JSON(&encoded, file); err != nil {
		return err
	}
	ascii := make([]byte, 0, encoded.Len())
	for _, r := range encoded.String() {
		if r < utf8.RuneSelf {
			ascii = append(ascii, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	_, err := w.Write(ascii)
	return err
}

// Parse reads a snapshot in UTF-8, or in UTF-16 with a byte order mark. Its errors start with name.
func Parse(name string, src []byte) (*Snapshot, error) {
	s, err := decode(src)
	if err == nil {
		s.normalize()
		err = s.validate()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return s, nil
}

// header is the fields that every format version of a snapshot has.
type header struct {
	FormatVersion int    `json:"format_version"`
	Document      string `json:"document"`
}

var errNotSnapshot = errors.New("not a snapshot: make one with lockaudit snapshot")

// check fails unless the file is a snapshot, in a format version that this program reads.
func (h header) check() error {
	switch {
	case h.Document != documentName:
		return errNotSnapshot
	case h.FormatVersion < 1:
		return errors.New("the snapshot is damaged: its format_version is missing, or is no whole number")
	case h.FormatVersion > render.FormatVersion:
		return fmt.Errorf("the snapshot has format version %d, and this lockaudit reads up to %d: use a newer release",
			h.FormatVersion, render.FormatVersion)
	}
	return nil
}

// decode reads the JSON of a snapshot, and checks its header.
func decode(src []byte) (*Snapshot, error) {
	src = syntax.Decode(src)
	var file struct {
		header
		Snapshot
	}
	if cause := syntax.DecodeJSON("", src, &file); cause != nil {
		return nil, explainDecodeError(src, cause)
	}
	return &file.Snapshot, file.check()
}

// explainDecodeError returns the error for a file that does not decode, with a plainer cause than the JSON decoder's
// where it finds one. For example, a newer format may have changed the type of any field.
func explainDecodeError(src []byte, cause *diag.Diagnostic) error {
	var h header
	whole := bytes.TrimSuffix(src, []byte(string(utf8.RuneError))) // a truncated file may end in half a character
	err := json.NewDecoder(bytes.NewReader(whole)).Decode(&h)
	_, otherShape := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case syntax.Encoding("", src) != nil:
		return errors.New("the file is UTF-16 with no byte order mark: save it as UTF-8")
	case errors.Is(err, io.EOF):
		return errors.New("the file is empty: see whether lockaudit snapshot failed")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errors.New("the file is cut short: copy it again")
	case (err == nil || otherShape) && h.check() != nil:
		return h.check()
	case !bytes.Contains(src, []byte(documentName)):
		return errNotSnapshot
	case json.Valid(src) && json.Unmarshal(src, new(struct{ Time time.Time })) != nil:
		return errors.New("the snapshot is damaged: its time is not of the form 2026-01-31T12:00:00Z")
	}
	return fmt.Errorf("the snapshot is damaged at line %d: %s", cause.Pos.Line, cause.Message)
}

// normalize puts the snapshot's paths in normal form and sorts its hashes, so that those of two machines compare.
func (s *Snapshot) normalize() {
	for _, paths := range [][]string{s.Searched, s.Libraries} {
		for i := range paths {
			paths[i] = normalPath(paths[i])
		}
	}
	for i, r := range s.Roots {
		s.Roots[i].Path = normalPath(r.Path)
		for j, file := range r.IgnoredFiles {
			r.IgnoredFiles[j].Path = normalPath(file.Path)
		}
		for _, p := range r.Providers {
			slices.Sort(p.Hashes)
		}
	}
}

// validate rejects a snapshot that would make a comparison wrong: one that lacks a field, or lists a root twice.
func (s *Snapshot) validate() error {
	if s.Label == "" || s.Platform == "" || s.Roots == nil {
		return errors.New("the snapshot is damaged: it lacks its label, its platform or its roots")
	}
	listed := make(map[string]bool, len(s.Roots))
	for i, r := range s.Roots {
		switch {
		case r.Path == "" || r.Lock == "" || r.Engine != lockfile.Terraform && r.Engine != lockfile.OpenTofu:
			return fmt.Errorf("the snapshot is damaged: root %d lacks its path, its lock or a known engine", i+1)
		case listed[r.Path]:
			return fmt.Errorf("the snapshot is damaged: it lists the root %s twice", r.Path)
		}
		listed[r.Path] = true
	}
	return nil
}

// normalPath undoes Windows' separators, and the decomposed accents of some macOS volumes.
func normalPath(name string) string { return norm.NFC.String(strings.ReplaceAll(name, `\`, "/")) }
