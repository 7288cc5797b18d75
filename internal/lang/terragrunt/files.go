package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

const maxFileSize = 4 << 20

var (
	errOutside   = errors.New("it is outside the repository")
	errSubmodule = errors.New("it is in a git submodule that is not checked out")
	errEncrypted = errors.New("it is encrypted")
)

// absolute spells a name as the functions return it.
func absolute(name string) string { return path.Join("/", name) }

// find returns the real name of a file or a folder that an expression asks for.
// A pull request may write any expression, so nothing is found outside the repository, or where git keeps credentials.
func (e *evaluation) find(name string) (string, error) {
	if name = e.actual(name); !workspace.Within(e.top, name) {
		return "", errOutside
	}
	target, err := e.tree.Real(name)
	isGits := func(part string) bool { return strings.EqualFold(part, ".git") }
	switch {
	case err != nil && e.inEmptyFolder(name):
		return "", errSubmodule
	case err != nil:
		return "", fs.ErrNotExist
	case !workspace.Within(e.top, target) || slices.ContainsFunc(strings.Split(workspace.Rel(e.top, target), "/"), isGits):
		return "", errOutside
	}
	e.reads[target] = true
	return target, nil
}

// inEmptyFolder recognises a submodule, which is the only empty folder that git makes.
func (e *evaluation) inEmptyFolder(name string) bool {
	for dir := range workspace.Upward(path.Dir(name), e.top) {
		if listing, err := e.tree.List(dir); err == nil {
			return len(listing) == 0 && e.tree.Has(e.top, ".gitmodules")
		}
	}
	return false
}

// open returns a configuration that can be evaluated. With an error that is a [*syntaxError], it returns what could be made out.
func (e *evaluation) open(name string) (*config, error) {
	target, err := e.find(name)
	if err != nil {
		return nil, err
	}
	c := e.config(target, path.Ext(name) == ".json")
	if c.problem != nil {
		return c, &syntaxError{*c.problem}
	}
	return c, c.unread
}

type syntaxError struct{ syntax.Problem }

func (e *syntaxError) Error() string { return fmt.Sprintf("its line %d does not parse", e.Pos.Line) }

func (r *Reader) content(name string) ([]byte, error) {
	content, err := r.tree.ReadUpTo(name, maxFileSize)
	if syntax.Encrypted(content) {
		return nil, errEncrypted
	}
	return content, err
}

// dataFile is a file that a function reads.
type dataFile struct {
	name     string
	content  []byte
	template func() (hclsyntax.Expression, *syntax.Problem)
}

func (e *evaluation) data(name string) (*dataFile, error) {
	target, err := e.find(name)
	if err != nil {
		return nil, err
	}
	return e.texts.Get(target, func() (*dataFile, error) {
		content, err := e.content(target)
		parse := func() (hclsyntax.Expression, *syntax.Problem) { return syntax.ParseTemplate(target, content) }
		return &dataFile{target, content, sync.OnceValues(parse)}, err
	})
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
