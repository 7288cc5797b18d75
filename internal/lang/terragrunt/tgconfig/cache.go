package tgconfig

import (
	"crypto/sha256"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Cache has the work that holds wherever a file has the same text, so that the stores of all the versions of a
// repository can share it. Its zero value is ready to use, and it is safe for concurrent use.
type Cache struct {
	configs once.ErrMap[textKey, *File]
	data    once.Map[textKey, *dataFile]
	decoder tgeval.Decoder
	values  tgeval.Memo

	staticErrors    once.Map[*File, *diag.Diagnostic]
	blockReferences once.Map[*File, []hcl.Traversal]
}

// textKey identifies one version of a file.
type textKey struct {
	name   string
	sum    [sha256.Size]byte
	isJSON bool
}

// dataFile is a file that a function such as file or templatefile reads.
type dataFile struct {
	name     string
	content  []byte
	text     func() cty.Value                                // the content as a string, made on the first call
	template func() (hclsyntax.Expression, *diag.Diagnostic) // parses the content on the first call
}

// config parses a configuration. The same name and text give the same file.
func (c *Cache) config(name string, src []byte, isJSON bool) (*File, error) {
	return c.configs.Get(textKey{name, sha256.Sum256(src), isJSON}, func() (*File, error) {
		return parseFile(name, src, isJSON)
	})
}

// dataFile returns a file that is parsed as a template only on demand. The same name and text give the same file.
func (c *Cache) dataFile(name string, content []byte) *dataFile {
	return c.data.Get(textKey{name: name, sum: sha256.Sum256(content)}, func() *dataFile {
		parse := func() (hclsyntax.Expression, *diag.Diagnostic) { return syntax.ParseTemplate(name, content) }
		text := func() cty.Value {
			return tgeval.Text{{Text: string(content), Pos: diag.Start(name), Verbatim: true}}.Value()
		}
		return &dataFile{name: name, content: content, text: sync.OnceValue(text), template: sync.OnceValues(parse)}
	})
}

// forget drops a file, and all that is known of it.
func (c *Cache) forget(f *File) {
	c.configs.Forget(textKey{f.Name, sha256.Sum256(f.Src), f.hasJSONName()})
	c.staticErrors.Forget(f)
	c.blockReferences.Forget(f)
}
