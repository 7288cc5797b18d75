package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// include is an include block.
type include struct {
	block
	strategy strategy
	name     string // of the file, if that is known
	scope    *scope // nil if the file cannot be used

	doubt *Doubt          // why not
	fault *syntax.Problem // if Terragrunt could not use it either
}

type strategy string

const (
	shallow strategy = "shallow"
	deep    strategy = "deep"
	noMerge strategy = "no_merge"
)

func (s *scope) readIncludes() {
	var includes []*include // their paths are worked out as if there were none
	for _, b := range s.config.all("include") {
		includes = append(includes, s.readInclude(b))
	}
	s.includes = includes
}

func (s *scope) readInclude(b block) *include {
	i := &include{block: b, strategy: shallow}
	written, chosen := s.setting(b, "path"), s.setting(b, "merge_strategy")
	if text, ok := chosen.text(); ok && text != "" {
		i.strategy = strategy(text)
	}
	given, known := written.text()
	switch {
	case chosen.doubt() != nil:
		i.doubt = chosen.doubt()
	case !slices.Contains([]strategy{shallow, deep, noMerge}, i.strategy):
		i.refuse(syntax.Problem{Pos: chosen.pos, Message: fmt.Sprintf("an include has no merge_strategy %q", i.strategy), Hint: "write shallow, deep or no_merge"})
	case written.doubt() != nil:
		i.doubt = written.doubt()
	case !known:
		i.refuse(syntax.Problem{Pos: b.pos, Message: "an include has no path"})
	default:
		s.openInclude(i, workspace.Join(s.dir, given), written)
	}
	return i
}

func (s *scope) openInclude(i *include, name string, written setting) {
	i.name = name
	c, err := s.open(name)
	broken, isBroken := errors.AsType[*syntaxError](err)
	switch {
	case isBroken:
		i.refuse(broken.Problem)
	case errors.Is(err, fs.ErrNotExist):
		i.refuse(syntax.Problem{Pos: written.pos, Message: "there is no " + workspace.Rel(s.top, name) + " to include", Hint: "correct the path, or restore the file"})
	case err != nil:
		i.doubt = &Doubt{"a file that is not read: " + err.Error(), written.pos}
	case len(c.all("include")) > 0:
		i.refuse(syntax.Problem{
			Pos: c.all("include")[0].pos, Message: "a file that is included has an include, and Terragrunt allows one level",
			Hint: "move this block to the units, or use read_terragrunt_config",
		})
	default:
		i.scope = s.scope(c, name, s.dir)
		i.scope.included = true
	}
}

// parents returns the folders whose own configuration is included.
func (s *scope) parents() (dirs []string) {
	for _, i := range s.includes {
		if dir, err := s.tree.Real(path.Dir(i.name)); err == nil && i.name != "" && path.Base(i.name) == s.configIn(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

func (i *include) refuse(fault syntax.Problem) {
	i.fault, i.doubt = &fault, &Doubt{"an include that Terragrunt refuses", i.pos}
}

// exposed evaluates include.LABEL..., or include... where the one include has no label.
func (s *scope) exposed(e hcl.Expression, steps hcl.Traversal) (cty.Value, hcl.Diagnostics) {
	for _, i := range s.includes {
		rest := steps
		switch {
		case i.label != "" && i.label == firstStep(steps):
			rest = steps[1:]
		case i.label != "" || len(s.includes) > 1:
			continue
		}
		switch {
		case i.scope == nil:
			return unknown(i.doubt), nil
		case firstStep(rest) == "locals" && firstStep(rest[1:]) != "": // the usual case, which needs nothing else of the file
			return i.scope.traverseLocal(e, firstStep(rest[1:]), rest[2:])
		}
		return traverse(i.scope.object(), rest)
	}
	return unknown(doubtAt(e, "include, used in a way that lockaudit does not evaluate")), nil
}
