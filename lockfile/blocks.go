package lockfile

import (
	"bytes"
	"go/token"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// The locks of a repository differ as wholes, and are made of the same few blocks. Their hashes are slow to parse.
var blocks once.Map[string, *File] // nil for a text that has a fault

const (
	blockStart   = "\nprovider \""
	maxBlockSize = 16 << 10 // well above an entry with every platform's hashes
)

// parseByBlocks returns nil unless every part is sound by itself, and then the whole is too.
// A cut inside a comment or a heredoc leaves the part before it unfinished.
func parseByBlocks(name string, src []byte) *File {
	file, line := new(File), 0
	for rest := src; len(rest) > 0; {
		part := rest
		if end := bytes.Index(rest, []byte(blockStart)); end >= 0 {
			part = rest[:end+len("\n")]
		}
		if len(part) > maxBlockSize || !file.take(soundPart(part), name, line) {
			return nil
		}
		rest, line = rest[len(part):], line+bytes.Count(part, []byte("\n"))
	}
	file.Writer = writer(src, file.Entries)
	return file
}

func soundPart(part []byte) *File {
	return blocks.Get(string(part), func() *File {
		if file, faults := parseWhole("", part); len(faults) == 0 {
			return file
		}
		return nil
	})
}

// take adds the entries of a part that starts after so many lines. It reports false if they do not belong.
func (f *File) take(part *File, name string, lines int) bool {
	if part == nil || len(f.Entries)+len(part.Entries) > maxEntries {
		return false
	}
	for _, e := range part.Entries {
		if f.Entry(e.Provider) != nil {
			return false
		}
		for _, pos := range []*token.Position{&e.Pos, &e.VersionPos, &e.ConstraintsPos, &e.HashesPos} {
			pos.Filename, pos.Line = name, pos.Line+lines
		}
		e.Hashes = slices.Clone(e.Hashes)
		f.Entries = append(f.Entries, e)
	}
	return true
}
