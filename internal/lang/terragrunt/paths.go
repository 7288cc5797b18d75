package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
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
func (n *node) function(name string) scopeFunction {
	s := n.scope
	switch name {
	case "get_terragrunt_dir":
		return constant(absolute(s.dir))
	case "get_original_terragrunt_dir":
		s.personal = true
		return constant(absolute(s.place.dir))
	case "get_repo_root":
		return constant(absolute(s.top))
	case "get_path_from_repo_root":
		return constant(workspace.Rel(s.top, s.dir))
	case "get_path_to_repo_root":
		return constant(workspace.Rel(s.dir, s.top))
	case "get_parent_terragrunt_dir":
		return s.ofParent(absolute)
	case "path_relative_to_include":
		return s.ofParent(func(parent string) string { return workspace.Rel(parent, s.dir) })
	case "path_relative_from_include":
		return s.ofParent(func(parent string) string { return workspace.Rel(s.dir, parent) })
	case "find_in_parent_folders":
		return named(filename.Unit, s.findInParents)
	case "abspath":
		return named("", abspath)
	}
	if list := commandList(name); list != nil {
		return list
	}
	return n.readingFunction(name)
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
	for dir := range workspace.Upward(s.dir, s.top) {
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
