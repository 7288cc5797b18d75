package cliconfig

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl"
	"github.com/hashicorp/hcl/hcl/ast"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
)

// MethodKind is the name of a block in provider_installation.
type MethodKind string

// The kinds of method.
const (
	Direct           MethodKind = "direct"
	FilesystemMirror MethodKind = "filesystem_mirror"
	NetworkMirror    MethodKind = "network_mirror"
	OCIMirror        MethodKind = "oci_mirror"

	devOverrides MethodKind = "dev_overrides"
)

var methodKinds = []MethodKind{Direct, FilesystemMirror, NetworkMirror, OCIMirror, devOverrides}

var locationArguments = map[MethodKind]string{
	FilesystemMirror: "path", NetworkMirror: "url", OCIMirror: "repository_template",
}

// Method is one place where providers are looked for.
type Method struct {
	Kind     MethodKind
	Location string // a mirror's path, URL or repository_template

	include, exclude []pattern
}

// pattern is a provider's address, in which any part may be "*".
type pattern lockfile.Address

// Covers reports whether the method's include and exclude patterns admit a provider.
func (m Method) Covers(provider lockfile.Address) bool {
	part := func(wanted, got string) bool { return wanted == "*" || strings.EqualFold(wanted, got) }
	matches := func(p pattern) bool {
		return part(p.Host, provider.Host) && part(p.Namespace, provider.Namespace) && part(p.Type, provider.Type)
	}
	return (len(m.include) == 0 || slices.ContainsFunc(m.include, matches)) && !slices.ContainsFunc(m.exclude, matches)
}

// readInstallation reads the provider_installation blocks from the syntax tree, since decoding
// loses the order of their methods.
func (c *Config) readInstallation(top *ast.ObjectList) error {
	for _, block := range top.Filter("provider_installation").Items {
		if c.Installation == nil {
			c.Installation = []Method{}
		}
		items := []*ast.ObjectItem{block} // the parser flattens JSON into one block for each method
		if body, ok := block.Val.(*ast.ObjectType); ok && len(block.Keys) == 0 {
			items = body.List.Items
		}
		for _, item := range items {
			if err := c.readMethod(item); err != nil {
				return fmt.Errorf("provider_installation: %w", err)
			}
		}
	}
	return nil
}

// readMethod reads one block inside provider_installation.
func (c *Config) readMethod(item *ast.ObjectItem) error {
	if len(item.Keys) == 0 {
		return errors.New("it must be a block")
	}
	name := strings.Trim(item.Keys[0].Token.Text, `"`)
	kind, err := text.Choose("method", name, methodKinds)
	if err != nil {
		return err
	}
	if kind == devOverrides {
		c.readOverrides(item)
		return nil
	}
	var body struct {
		Path     string   `hcl:"path"`
		URL      string   `hcl:"url"`
		Template string   `hcl:"repository_template"`
		Include  []string `hcl:"include"`
		Exclude  []string `hcl:"exclude"`
	}
	if hcl.DecodeObject(&body, item.Val) != nil {
		return fmt.Errorf("%s has an argument of the wrong type", kind)
	}
	m := Method{Kind: kind, Location: cmp.Or(body.Path, body.URL, body.Template)}
	if argument := locationArguments[kind]; argument != "" && m.Location == "" {
		return fmt.Errorf("%s has no %s", kind, argument)
	}
	m.include, err = c.parsePatterns(body.Include)
	if err == nil {
		m.exclude, err = c.parsePatterns(body.Exclude)
	}
	c.Installation = append(c.Installation, m)
	return err
}

func (c *Config) parsePatterns(written []string) ([]pattern, error) {
	patterns := make([]pattern, len(written))
	for i, word := range written {
		switch parts := strings.Split(word, "/"); len(parts) {
		case 2:
			patterns[i] = pattern{c.engine.Host(), parts[0], parts[1]}
		case 3:
			patterns[i] = pattern{parts[0], parts[1], parts[2]}
		default:
			return nil, fmt.Errorf("%q is not a pattern such as hashicorp/* or example.com/*/*", source.Redact(word))
		}
	}
	return patterns, nil
}
