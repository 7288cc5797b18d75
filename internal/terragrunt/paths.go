package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/syntax"
	"github.com/lockaudit/lockaudit/internal/tree"
)

// invocation is a call with the values of its arguments.
type invocation struct {
	*hclsyntax.FunctionCallExpr
	args []cty.Value
}

// unknown is the result of a call that cannot be answered here, though Terragrunt might answer it.
func (c invocation) unknown(why error) cty.Value {
	return unknown(doubtAt(c, fmt.Sprintf("%s, whose file is not read: %v", spellCall(c.FunctionCallExpr), why)))
}

// unread fails only for a file that is not there, so that try() goes on only where Terragrunt's would.
func (c invocation) unread(err error) (cty.Value, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return cty.NilVal, err
	}
	return c.unknown(err), nil
}

type scopeFunction func(invocation) (cty.Value, error)

// function returns one that answers from the repository, or nil.
func (s *scope) function(name string) scopeFunction {
	switch name {
	case "get_terragrunt_dir":
		return constant(absolute(s.dir))
	case "get_original_terragrunt_dir":
		return constant(absolute(s.place.dir))
	case "get_repo_root":
		return constant(absolute(s.top))
	case "get_path_from_repo_root":
		return constant(tree.Rel(s.top, s.dir))
	case "get_path_to_repo_root":
		return constant(tree.Rel(s.dir, s.top))
	case "get_parent_terragrunt_dir":
		return s.ofParent(absolute)
	case "path_relative_to_include":
		return s.ofParent(func(parent string) string { return tree.Rel(parent, s.dir) })
	case "path_relative_from_include":
		return s.ofParent(func(parent string) string { return tree.Rel(s.dir, parent) })
	case "find_in_parent_folders":
		return named(configName, s.findInParents)
	case "abspath":
		return named("", abspath)
	}
	return s.readingFunction(name)
}

func constant(text string) scopeFunction {
	return func(invocation) (cty.Value, error) { return cty.StringVal(text), nil }
}

// named makes a function whose first argument is text.
func named(fallback string, f func(c invocation, name string) (cty.Value, error)) scopeFunction {
	return func(c invocation) (cty.Value, error) {
		if len(c.args) == 0 {
			return f(c, fallback)
		}
		if !c.args[0].IsKnown() {
			return cty.DynamicVal, nil
		}
		if name, ok := syntax.AsString(bare(c.args[0])); ok {
			return f(c, name)
		}
		return cty.NilVal, errArguments
	}
}

func (s *scope) ofParent(spell func(parent string) string) scopeFunction {
	return named("", func(_ invocation, label string) (cty.Value, error) {
		switch {
		case s.included:
			return cty.StringVal(spell(s.folder)), nil
		case len(s.includes) == 0:
			return cty.StringVal(spell(s.dir)), nil
		}
		for _, i := range s.includes {
			switch {
			case len(s.includes) > 1 && i.label != label:
			case i.scope == nil:
				return unknown(i.doubt), nil
			default:
				return cty.StringVal(spell(i.scope.folder)), nil
			}
		}
		return cty.NilVal, errors.New("it must name one of the includes")
	})
}

// findInParents takes it that nothing above the repository is a part of the configuration, where it can do without.
func (s *scope) findInParents(c invocation, name string) (cty.Value, error) {
	for dir := range tree.Upward(s.dir, s.top) {
		if dir == s.dir {
			continue
		}
		found := path.Join(dir, name)
		if len(c.args) == 0 && s.configIn(dir) != "" {
			found = path.Join(dir, s.configIn(dir))
		}
		if _, err := s.find(found); err == nil {
			return cty.StringVal(absolute(found)), nil
		}
	}
	if len(c.args) > 1 {
		return c.args[1], nil
	}
	return cty.NilVal, errors.New("no folder above it in the repository has that file")
}

func abspath(c invocation, name string) (cty.Value, error) {
	if !path.IsAbs(name) {
		return unknown(doubtAt(c, spellCall(c.FunctionCallExpr)+", and so on the folder where Terragrunt is started")), nil
	}
	return cty.StringVal(path.Clean(name)), nil
}

// readingFunction returns one that reads a file, or nil.
// Those of the engine's language start from the file that calls them, and Terragrunt's own from the unit.
func (s *scope) readingFunction(name string) scopeFunction {
	from := func(dir string, f func(invocation, string) (cty.Value, error)) scopeFunction {
		return named("", func(c invocation, name string) (cty.Value, error) {
			if len(name) > 0 && name[0] == '~' {
				return c.unknown(errOutside), nil
			}
			return f(c, tree.Join(dir, name))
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
		return from(s.dir, s.readConfig)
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
	if errors.Is(err, errOutside) {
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

func (s *scope) readConfig(c invocation, name string) (cty.Value, error) {
	if inside := s.configIn(s.place.actual(name)); inside != "" {
		name = path.Join(name, inside)
	}
	file, err := s.open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(c.args) > 1:
		return c.args[1], nil
	case err != nil:
		return c.unread(err)
	}
	return remember(s.imported, name, func() cty.Value {
		other := s.scope(file, name, path.Dir(name))
		other.readIncludes()
		return other.object(c)
	}, doubtAt(c, spellCall(c.FunctionCallExpr)+", which leads back to itself")), nil
}
