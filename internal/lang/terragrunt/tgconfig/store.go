package tgconfig

import (
	"bytes"
	"errors"
	"io/fs"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/internal/workspace/gitignore"
)

const maxFileSize = 4 << 20

var errEncrypted = errors.New("it is encrypted")

// Store reads and parses each file once, however many units ask for it. It is safe for concurrent use.
type Store struct {
	tree      *workspace.Tree
	cache     *Cache
	isPrivate func(file string) bool
	isOmitted func(dir, file string) bool

	contents once.ErrMap[string, []byte]
	configs  once.ErrMap[string, *File]
	data     once.ErrMap[string, *dataFile]
	globs    once.Map[globKey, matches]
	matching once.Map[string, []string]
	texts    once.Map[string, string]
	traces   once.Map[*Trace, bool] // whether each holds here
	lines    once.Map[string, [][]byte]
	ignores  once.Map[string, *gitignore.Matcher] // by the top of the repository
}

// NewStore returns a store of the files in a tree. isPrivate reports whether no output may quote a file, and isOmitted
// whether the unit in dir is to be read as if a file were not there.
func NewStore(
	tree *workspace.Tree, cache *Cache, isPrivate func(file string) bool, isOmitted func(dir, file string) bool,
) *Store {
	return &Store{tree: tree, cache: cache, isPrivate: isPrivate, isOmitted: isOmitted}
}

// result is the answer to a question that can fail.
type result[T comparable] struct {
	value T
	err   error
}

func resultOf[T comparable](value T, err error) result[T] { return result[T]{value, err} }

// find returns the real name of a file or a folder, as the unit in dir sees the repository at top.
func (s *Store) find(top, dir, name string) (string, error) {
	target, err := s.tree.Real(name)
	switch {
	case err != nil && s.inMissingSubmodule(top, name):
		return "", errSubmodule
	case err == nil && (!workspace.Within(top, target) || workspace.InGitDir(top, target)):
		return "", errOutside
	case err != nil || s.isOmitted(dir, target):
		return "", fs.ErrNotExist
	}
	return target, nil
}

// inMissingSubmodule reports whether name lies in a git submodule that is not checked out. It looks for an empty folder
// above name, since git makes an empty folder only for a submodule.
func (s *Store) inMissingSubmodule(top, name string) bool {
	for dir := range workspace.Upward(path.Dir(name), top) {
		if listing, err := s.tree.List(dir); err == nil {
			return len(listing) == 0 && s.tree.Has(top, filename.GitModules)
		}
	}
	return false
}

// config returns a file parsed as a configuration. If it cannot be read, the file is empty.
func (s *Store) config(name string, isJSON bool) (*File, error) {
	return s.configs.Get(name, func() (*File, error) {
		src, err := s.read(name)
		if err != nil {
			return &File{Name: name}, err
		}
		return s.cache.config(name, src, isJSON)
	})
}

// dataFile returns a file's content, which is parsed as a template only on demand.
func (s *Store) dataFile(name string) (*dataFile, error) {
	return s.data.Get(name, func() (*dataFile, error) {
		content, err := s.read(name)
		if err != nil {
			return nil, err
		}
		return s.cache.dataFile(name, content), nil
	})
}

// read returns the content of a file. It fails for one that is too large or encrypted.
func (s *Store) read(name string) ([]byte, error) {
	return s.contents.Get(name, func() ([]byte, error) {
		content, err := s.tree.ReadUpTo(name, maxFileSize)
		if syntax.Encrypted(content) {
			return nil, errEncrypted
		}
		return content, err
	})
}

// Forget drops a configuration that is unlikely to be evaluated again. It is read anew if it is.
func (s *Store) Forget(name string) {
	if file, isParsed := s.configs.Peek(name); isParsed {
		s.configs.Forget(name)
		s.contents.Forget(name)
		s.cache.forget(file)
	}
}

// Line returns a line of a file without its line break, or "" if there is no such line.
// The name must come from a position, and never from an expression, because Line does not check where the file is.
func (s *Store) Line(name string, number int) string {
	lines := s.lines.Get(name, func() [][]byte {
		content, _ := s.read(name) // a file that cannot be read has no lines
		return bytes.Split(content, []byte("\n"))
	})
	if number < 1 || number > len(lines) {
		return ""
	}
	return string(lines[number-1])
}

// UnitFileIn returns the name of the unit's file in a folder, or "" if there is none. Terragrunt prefers
// terragrunt.hcl.json to terragrunt.hcl.
func (s *Store) UnitFileIn(dir string) string {
	for _, name := range []string{filename.Unit + ".json", filename.Unit} {
		if s.tree.Has(dir, name) && !s.tree.IsDir(path.Join(dir, name)) {
			return name
		}
	}
	return ""
}

// Ignores reports whether the .gitignore files of the repository at top cover a file, or a folder above it.
func (s *Store) Ignores(top, name string) bool {
	return s.ignores.Get(top, func() *gitignore.Matcher { return gitignore.New(s.tree, top) }).Covers(name)
}
