package config

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/report"
)

// formatVersion is the newest format. A file that names none has format 1.
const formatVersion = "1"

// parser reads the blocks of one file into its Config.
type parser struct {
	*Config
	name  string
	rules []string

	hasPolicy bool
}

// Parse reads the config file at name. shown is its name in errors, and rules are the names that it may use.
func Parse(shown, name string, src []byte, rules []string) (*Config, error) {
	parsed, invalid := syntax.Parse(shown, syntax.Normalize(src), false)
	if invalid != nil {
		return nil, errorAt(invalid.Pos, errors.New(invalid.Message))
	}
	body := parsed.(*hclsyntax.Body)
	// The format is checked first, since a newer format would explain whatever else looks wrong.
	if attr := body.Attributes["format_version"]; attr != nil {
		if version, err := readString(attr.AsHCLAttribute()); err != nil || version != formatVersion {
			tooNew := fmt.Errorf("this release of lockaudit reads only format_version %s: upgrade it", formatVersion)
			return nil, errorAt(diag.SpanOf(attr.SrcRange), tooNew)
		}
	}
	dir := path.Dir(name)
	c := &Config{
		Severities: map[string]report.Severity{},
		dir:        dir,
		exclude:    patterns{dir: dir},
		places:     placesIn(body, name),
	}
	keys := c.settingKeys(&c.defaults, name)
	keys["format_version"] = func(*hcl.Attribute) error { return nil }
	keys["exclude"] = c.exclude.read
	if err := readKeys(body, keys); err != nil {
		return nil, err
	}
	p := &parser{Config: c, name: name, rules: rules}
	for _, block := range body.Blocks {
		if err := p.readBlock(block); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// errorAt puts FILE:LINE before an error.
func errorAt(pos diag.Span, err error) error {
	return fmt.Errorf("%s:%d: %w", pos.Filename, pos.Line, err)
}

func errorAtBlock(block *hclsyntax.Block, err error) error {
	return errorAt(diag.SpanOf(block.DefRange()), err)
}

// keyReaders maps each key that a block may have to the function that reads it.
type keyReaders map[string]func(*hcl.Attribute) error

// readKeys reads the keys of a body in the order in which they are written, and stops at the first error.
func readKeys(body *hclsyntax.Body, keys keyReaders) error {
	attrs, _ := body.JustAttributes() // the diagnostics only say that there are blocks, which the caller reads
	for _, attr := range syntax.InOrder(attrs) {
		key, err := text.Choose("key", attr.Name, slices.Sorted(maps.Keys(keys)))
		if err == nil {
			err = keys[key](attr)
		}
		if item, ok := errors.AsType[itemError](err); ok {
			return errorAt(item.pos, item.error)
		}
		if err != nil {
			return errorAt(diag.SpanOf(attr.Range), err)
		}
	}
	return nil
}

// itemError is about one item of a list, which may have a line of its own.
type itemError struct {
	error
	pos diag.Span
}

// errorAtItem ties an error to the line of the ith item, if the attribute's value is written as a list.
func errorAtItem(attr *hcl.Attribute, i int, err error) error {
	if items, _ := hcl.ExprList(attr.Expr); i < len(items) {
		return itemError{err, diag.SpanOf(items[i].Range())}
	}
	return err
}

// settingKeys returns the readers that fill in s, for the keys that the top level and a root block share. name is the
// file's name in the workspace.
func (c *Config) settingKeys(s *Settings, name string) keyReaders {
	return keyReaders{
		"engine": func(attr *hcl.Attribute) error {
			name, err := readString(attr)
			if err == nil {
				s.Engine, err = ParseEngine(name)
			}
			return err
		},
		"engine_version": func(attr *hcl.Attribute) error {
			version, err := readStrictString(attr)
			if err != nil {
				return errors.New(`engine_version must be in quotes, as in "1.10.5"`)
			}
			s.versionAt, s.versionText = diag.SpanOf(attr.Expr.Range()), version
			s.versionAt.Filename = name
			s.EngineVersion, err = ParseEngineVersion(version)
			return err
		},
		"platforms": func(attr *hcl.Attribute) error {
			names, err := readList(attr)
			if err != nil {
				return err
			}
			if len(names) == 0 {
				return errors.New("platforms must name at least one, such as linux_amd64")
			}
			s.Platforms, err = platform.Parse(names)
			return err
		},
		"role":      into(&s.Role, readOneOf(pipeline.Root, pipeline.Library)),
		"lockfile":  into(&s.Lockfile, readOneOf(LockModes...)),
		"modules":   into(&s.Modules, readOneOf(pipeline.NewestModules, pipeline.LockedModules)),
		"env":       into(&s.Env, readEnv),
		"generated": into(&s.StandIns, c.readStandIns),
		"var_files": into(&s.VarFiles, readVarFiles),
	}
}

// into returns a key's reader that stores what read returns in a field.
func into[T any](field *T, read func(*hcl.Attribute) (T, error)) func(*hcl.Attribute) error {
	return func(attr *hcl.Attribute) (err error) {
		*field, err = read(attr)
		return err
	}
}

func (p *parser) readBlock(block *hclsyntax.Block) error {
	kinds := map[string]struct {
		read    func(block *hclsyntax.Block, label string) error
		labels  int
		example string
	}{
		"root":   {p.readRoot, 1, `root "legacy/**" { engine_version = "1.5.7" }`},
		"rule":   {p.readRule, 1, `rule "module-unlocked" { severity = "error" }`},
		"ignore": {p.readIgnore, 1, `ignore "stale-selection" { reason = "Frozen" }`},
		"policy": {p.readPolicy, 0, `policy { minimum_release_age = "7d" }`},
		"deny":   {p.readDenial, 1, `deny "hashicorp/template" { reason = "Archived" }`},
	}
	kind, err := text.Choose("block", block.Type, slices.Sorted(maps.Keys(kinds)))
	if err != nil {
		return errorAtBlock(block, err)
	}
	if k := kinds[kind]; len(block.Labels) != k.labels || len(block.Body.Blocks) > 0 {
		count := [...]string{"no", "one"}[k.labels]
		err := fmt.Errorf("this block takes %s label and no blocks inside, as in %s", count, k.example)
		return errorAtBlock(block, err)
	}
	return kinds[kind].read(block, strings.Join(block.Labels, ""))
}

func (p *parser) readRoot(block *hclsyntax.Block, written string) error {
	pattern, err := parseGlob(written)
	if err != nil {
		return errorAtBlock(block, err)
	}
	root := rootBlock{pattern: pattern, pos: diag.SpanOf(block.DefRange())}
	err = readKeys(block.Body, p.settingKeys(&root.settings, p.name))
	p.rootsFor.Add(string(root.pattern), len(p.roots))
	p.roots = append(p.roots, root)
	return err
}

// placesIn returns where the file at name has each top-level key and block. A block's key is its type and its labels,
// with spaces between them.
func placesIn(body *hclsyntax.Body, name string) map[string]diag.Span {
	places := map[string]diag.Span{}
	for key, attr := range body.Attributes {
		places[key] = diag.SpanOf(attr.SrcRange)
	}
	for _, block := range body.Blocks {
		places[strings.Join(append([]string{block.Type}, block.Labels...), " ")] = diag.SpanOf(block.DefRange())
	}
	for key, pos := range places {
		pos.Filename = name
		places[key] = pos
	}
	return places
}

// place returns a position in the file, under its name in the workspace.
func (p *parser) place(r hcl.Range) diag.Span {
	pos := diag.SpanOf(r)
	pos.Filename = p.name
	return pos
}
