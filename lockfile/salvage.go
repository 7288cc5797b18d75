package lockfile

import (
	"bytes"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Salvage returns the entries of a lock file that the engines may refuse, in normal form. An address with no host gets
// the engine's. A provider comes more than once where a merge has left markers or two blocks. It fails if the file does
// not parse, or if it holds a hash that would be lost.
func Salvage(name string, src []byte, engine Engine) ([]Entry, *Fault) {
	if file, faults := Parse(name, src); len(faults) == 0 && holdsEveryHash(file, src) {
		return file.Entries, nil // nothing has to be salvaged, and Parse remembers the blocks that files share
	}
	var entries []Entry
	for _, side := range mergeSides(syntax.Normalize(syntax.Decode(src))) {
		body, invalid := syntax.Parse(name, side, false)
		if invalid != nil {
			return nil, new(faultOf(*invalid))
		}
		p := parser{name: name, lenient: engine}
		p.read(body)
		for _, found := range hashText.FindAllSubmatchIndex(side, -1) {
			hash := Hash(side[found[2]:found[3]])
			if !slices.ContainsFunc(p.file.Entries, func(e Entry) bool { return slices.Contains(e.Hashes, hash) }) {
				return nil, &Fault{
					Pos:     diag.At(name, side, found[2]).Begin(),
					Message: "this hash is not in the hashes of a block with a provider's address and a version",
				}
			}
		}
		entries = append(entries, p.file.Entries...)
	}
	return entries, nil
}

// holdsEveryHash reports whether a file's entries have as many hashes as its text.
func holdsEveryHash(file *File, src []byte) bool {
	count := 0
	for _, e := range file.Entries {
		count += e.Count(H1) + e.Count(ZH)
	}
	return count == bytes.Count(src, []byte(`"h1:`))+bytes.Count(src, []byte(`"zh:`))
}

// hashText finds a quoted hash outside a comment, wherever in the file it stands.
var hashText = lazyregexp.New(`(?m)^[^#/\n]*?"((?:h1|zh):[^"$\\\n]*)"`)

// mergeSides returns a file with conflict markers as each branch has it. The other lines are left empty, so
// that line numbers stay the same.
func mergeSides(src []byte) [][]byte {
	if syntax.MergeConflict("", src) == nil {
		return [][]byte{src}
	}
	var ours, theirs []byte
	section := byte('>')
	for line := range bytes.Lines(src) {
		if syntax.IsMergeMarker(line) {
			section, line = line[0], []byte("\n")
		}
		pick := func(own byte) []byte {
			if section == own || section == '>' {
				return line
			}
			return []byte("\n")
		}
		ours = append(ours, pick('<')...)
		theirs = append(theirs, pick('=')...)
	}
	return [][]byte{ours, theirs}
}
