package workspace

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// ModuleHash is the hash of a module's content, m1:BASE64. Every machine gets the same one for the same module.
type ModuleHash string

// ModuleHasher collects the files of one module. Its zero value is ready to use.
//
// The hash ignores what can differ between two downloads of one module:
// line ends, modes, empty folders, and whether a link was checked out as a link or as a file that holds its target.
// It also ignores names that start with a dot. That covers .git, and Terraform and OpenTofu drop all such names
// when they copy a module for a second call in the same root.
type ModuleHasher struct {
	lines  map[string]string // for each file, a line with its name and its hash
	buffer []byte
}

// isHidden reports whether some element of a path starts with a dot.
func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }

// Add hashes one file, which replaces any earlier file of that name.
func (s *ModuleHasher) Add(name string, content io.Reader) error {
	if isHidden(name) {
		return nil
	}
	if s.lines == nil {
		s.lines, s.buffer = map[string]string{}, make([]byte, 32<<10)
	}
	file := withoutCRLF{Hash: sha256.New()}
	if _, err := io.CopyBuffer(&file, content, s.buffer); err != nil {
		return err
	}
	file.flush()
	s.lines[name] = fmt.Sprintf("%q %x\n", name, file.Sum(nil))
	return nil
}

// withoutCRLF is a hash that takes each \r\n for \n.
type withoutCRLF struct {
	hash.Hash
	heldBack bool // the last write has ended in \r, which may be the first half of \r\n
}

func (h *withoutCRLF) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		if rest[0] == '\n' {
			h.heldBack = false
		}
		h.flush()
		var text []byte
		text, rest, h.heldBack = bytes.Cut(rest, []byte("\r"))
		h.Hash.Write(text)
	}
	return len(p), nil
}

// flush hashes a \r that has been held back.
func (h *withoutCRLF) flush() {
	if h.heldBack {
		h.Hash.Write([]byte("\r"))
		h.heldBack = false
	}
}

// Module returns the hash of all that was added.
func (s *ModuleHasher) Module() ModuleHash {
	sum := sha256.Sum256([]byte(strings.Join(slices.Sorted(maps.Values(s.lines)), "")))
	return ModuleHash("m1:" + base64.StdEncoding.EncodeToString(sum[:]))
}

// HashModule hashes everything below dir.
func HashModule(fsys fs.FS, dir string) (ModuleHash, error) {
	var sum ModuleHasher
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		inside := strings.TrimPrefix(name, dir+"/")
		switch {
		case err != nil || name == dir:
			return err
		case isHidden(inside) && entry.IsDir():
			return fs.SkipDir
		case entry.Type()&fs.ModeSymlink != 0:
			target, err := fs.ReadLink(fsys, name)
			return errors.Join(err, sum.Add(inside, strings.NewReader(filepath.ToSlash(target))))
		case !entry.Type().IsRegular():
			return nil
		}
		f, err := fsys.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return sum.Add(inside, f)
	})
	return sum.Module(), err
}
