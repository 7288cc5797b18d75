package lockfile

import (
	"bytes"
	"go/token"
	"slices"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// blockCache remembers the parse of each provider block, or nil for one with a fault.
// The lock files of a repository are made of the same few blocks, and their hashes are slow to parse.
var blockCache = once.Texts[*File]{Limit: 4 << 20}

const (
	blockStart   = "\nprovider \""
	maxBlockSize = 16 << 10 // well above an entry with every platform's hashes
)

// parseByBlocks cuts a file before each provider block, and takes the parse of each part from [blockCache]. It returns
// nil unless every part is valid by itself. The whole is then valid too, since a cut inside a comment or a heredoc
// leaves the part before it unfinished.
func parseByBlocks(name string, src []byte) *File {
	file, line := new(File), 0
	// A large audit keeps the entries of every file, so the slice gets no spare capacity.
	file.Entries = slices.Grow(file.Entries, min(bytes.Count(src, []byte(blockStart)), maxEntries))
	for rest := src; len(rest) > 0; {
		part := rest
		if end := bytes.Index(rest, []byte(blockStart)); end >= 0 {
			part = rest[:end+len("\n")]
		}
		if len(part) > maxBlockSize || !file.appendEntries(parseBlockCached(part), name, line) {
			return nil
		}
		rest, line = rest[len(part):], line+bytes.Count(part, []byte("\n"))
	}
	file.Writer = detectWriter(src, file.Entries)
	return file
}

// parseBlockCached returns the parse of one part of a file, or nil if it has a fault.
func parseBlockCached(part []byte) *File {
	return blockCache.Get(string(part), func(string) *File {
		if file, faults := parseWhole("", part); len(faults) == 0 {
			return file
		}
		return nil
	})
}

// appendEntries adds the entries of a part that starts after so many lines of the file name. It reports false for a nil
// part, a provider that is locked twice, or too many entries.
func (f *File) appendEntries(part *File, name string, lines int) bool {
	if part == nil || len(f.Entries)+len(part.Entries) > maxEntries {
		return false
	}
	for _, e := range part.Entries {
		if f.Entry(e.Provider) != nil {
			return false
		}
		positions := []*token.Position{
			&e.Pos, &e.VersionPos, &e.ConstraintsPos, &e.HashesPos,
			&e.End, &e.VersionEnd, &e.ConstraintsEnd, &e.HashesEnd,
		}
		for _, pos := range positions {
			pos.Filename, pos.Line = name, pos.Line+lines
		}
		e.Hashes = slices.Clone(e.Hashes)
		f.Entries = append(f.Entries, e)
	}
	return true
}
