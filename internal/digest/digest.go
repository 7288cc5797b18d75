// Package digest hashes the content of a module so that every machine gets the same result.
package digest

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Module is a hash such as m1:BASE64.
type Module string

// Sum collects the files of one module. Its zero value is ready to use.
//
// What differs between two downloads of one module does not count:
// line ends, modes, empty folders, names that start with a dot, and whether a link was checked out as a link or as a file that holds its target.
type Sum struct {
	lines []string
}

// Counts reports whether a file, by its name inside the module, is part of the hash.
//
// Where two calls share a package, the engines download it for one and copy it for the other, without any name that
// starts with a dot. Which call gets the copy varies.
func Counts(name string) bool { return !strings.Contains("/"+name, "/.") }

// Add reads one file.
func (s *Sum) Add(name string, content io.Reader) error {
	hash := sha256.New()
	lines := bufio.NewReader(content)
	for {
		line, err := lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) && line[len(line)-1] == '\r' {
			line, _ = line[:len(line)-1], lines.UnreadByte() // it may be half of a line end
		}
		if text, ok := bytes.CutSuffix(line, []byte("\r\n")); ok {
			hash.Write(text)
			line = line[len(line)-1:]
		}
		hash.Write(line)
		switch {
		case errors.Is(err, io.EOF):
			s.lines = append(s.lines, fmt.Sprintf("%q %x\n", name, hash.Sum(nil)))
			return nil
		case err != nil && !errors.Is(err, bufio.ErrBufferFull):
			return err
		}
	}
}

// Module returns the hash of all that was added.
func (s *Sum) Module() Module {
	slices.Sort(s.lines)
	sum := sha256.Sum256([]byte(strings.Join(s.lines, "")))
	return Module("m1:" + base64.StdEncoding.EncodeToString(sum[:]))
}

// Dir hashes everything below dir.
func Dir(fsys fs.FS, dir string) (Module, error) {
	var sum Sum
	err := fs.WalkDir(fsys, dir, func(name string, entry fs.DirEntry, err error) error {
		inside := strings.TrimPrefix(name, dir+"/")
		switch {
		case err != nil || name == dir:
			return err
		case !Counts(path.Base(name)) && entry.IsDir():
			return fs.SkipDir
		case !Counts(path.Base(name)):
			return nil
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
