package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// readingFunction returns one that reads a file, or nil.
// Those of the engine's language start from the file that calls them, and Terragrunt's own from the unit.
func (n *node) readingFunction(name string) scopeFunction {
	s := n.scope
	from := func(dir string, f func(invocation, string) (cty.Value, error)) scopeFunction {
		return named("", func(c invocation, name string) (cty.Value, error) {
			if len(name) > 0 && name[0] == '~' {
				return c.unknown(errOutside), nil
			}
			return f(c, workspace.Join(dir, name))
		})
	}
	switch name {
	case "file":
		return from(s.folder, s.file)
	case "fileexists":
		return from(s.folder, s.fileExists)
	case "templatefile":
		return from(s.folder, s.templateFile)
	case "read_terragrunt_config":
		return from(s.dir, n.readConfig)
	case "read_tfvars_file":
		return from(s.dir, s.readVariables)
	case "mark_as_read":
		return from(s.dir, func(c invocation, _ string) (cty.Value, error) { return c.args[0], nil })
	}
	return nil
}

func (s *scope) file(c invocation, name string) (cty.Value, error) {
	f, err := s.data(name)
	if err != nil {
		return c.unread(err)
	}
	return trace{{text: string(f.content), pos: syntax.Start(f.name), flows: true}}.value(), nil
}

func (s *scope) fileExists(c invocation, name string) (cty.Value, error) {
	_, err := s.find(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return c.unknown(err), nil
	}
	return cty.BoolVal(err == nil), nil
}

func (s *scope) templateFile(c invocation, name string) (cty.Value, error) {
	f, err := s.data(name)
	if err != nil {
		return c.unread(err)
	}
	template, problem := f.template()
	if problem != nil {
		return c.unknown(&syntaxError{*problem}), nil
	}
	if len(c.args) != 2 {
		return cty.NilVal, errArguments
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}}
	for _, ref := range template.Variables() {
		if v, diags := traverse(c.args[1], hcl.Traversal{hcl.TraverseAttr{Name: ref.RootName()}}); !diags.HasErrors() {
			ctx.Variables[ref.RootName()] = v
		}
	}
	inner := s.scope(&config{name: f.name, src: f.content}, path.Join(s.folder, path.Base(name)), s.dir)
	v, diags := inner.eval(template, ctx)
	if diags.HasErrors() {
		return v, fmt.Errorf("its line %d fails", syntax.Problems(f.name, diags)[0].Pos.Line)
	}
	return v, nil
}

func (s *scope) readVariables(c invocation, name string) (cty.Value, error) {
	file, err := s.open(name)
	if err != nil {
		return c.unread(err)
	}
	return pureFunctions["jsonencode"].Call([]cty.Value{plain(s.scope(file, name, s.dir).arguments(file.block))})
}
