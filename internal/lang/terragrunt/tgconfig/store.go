package tgconfig

import (
	"bytes"
	"errors"
	"path"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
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
	isPrivate func(file string) bool
	isOmitted func(dir, file string) bool

	contents once.ErrMap[string, []byte]
	configs  once.ErrMap[string, *File]
	data     once.ErrMap[string, *dataFile]
	globs    once.Map[globKey, matches]
	lines    once.Map[string, [][]byte]
	ignores  once.Map[string, *gitignore.Matcher] // by the top of the repository
}

// NewStore returns a store of the files in a tree. isPrivate reports whether no output may quote a file, and isOmitted
// whether the unit in dir is to be read as if a file were not there.
func NewStore(tree *workspace.Tree, isPrivate func(file string) bool, isOmitted func(dir, file string) bool) *Store {
	return &Store{tree: tree, isPrivate: isPrivate, isOmitted: isOmitted}
}

// dataFile is a file that a function such as file or templatefile reads.
type dataFile struct {
	name     string
	content  []byte
	template func() (hclsyntax.Expression, *diag.Diagnostic) // parses the content on the first call
}

// config returns a file parsed as a configuration. If it cannot be read, the file is empty.
func (s *Store) config(name string, isJSON bool) (*File, error) {
	return s.configs.Get(name, func() (*File, error) {
		src, err := s.read(name)
		if err != nil {
			return &File{Name: name}, err
		}
		return parseFile(name, src, isJSON)
	})
}

// dataFile returns a file's content, which is parsed as a template only on demand.
func (s *Store) dataFile(name string) (*dataFile, error) {
	return s.data.Get(name, func() (*dataFile, error) {
		content, err := s.read(name)
		parse := func() (hclsyntax.Expression, *diag.Diagnostic) { return syntax.ParseTemplate(name, content) }
		return &dataFile{name: name, content: content, template: sync.OnceValues(parse)}, err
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
