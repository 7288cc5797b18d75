package tgconfig

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// include is an include block, with the file that it leads to.
type include struct {
	label    string
	pos      diag.Span
	strategy strategy
	name     string // of the included file; "" if the path is not known
	private  bool   // name is made from a private value
	hidden   bool   // the include is known not to be exposed
	scope    *scope // nil if the file cannot be used

	doubt *trace.Doubt     // why the file cannot be used
	fault *diag.Diagnostic // set if Terragrunt could not use the file either
}

type strategy string

const (
	shallow strategy = "shallow"
	deep    strategy = "deep"
	noMerge strategy = "no_merge"

	// As shallow, but a generate block may replace another: that is how an autoinclude meets its unit.
	overlaid strategy = ""
)

// readIncludes opens the files that a file includes. Their paths are evaluated as if the file had no includes.
func readIncludes(s *scope) (includes []*include) {
	for _, b := range s.file.All("include") {
		includes = append(includes, readInclude(s, b))
	}
	return includes
}

func readInclude(s *scope, b tgfile.Block) *include {
	i := &include{label: b.Label, pos: b.Pos, strategy: shallow}
	written, chosen := s.setting(b, "path"), s.setting(b, "merge_strategy")
	if text, ok := chosen.Text(); ok && text != "" {
		i.strategy = strategy(text)
	}
	expose := s.setting(b, "expose")
	i.hidden = !expose.IsSet() || expose.Is("false")
	given, known := written.Text()
	if !known {
		given, known = written.PrivateText()
		i.private = known
	}
	switch {
	case chosen.Doubt() != nil:
		i.doubt = chosen.Doubt()
	case !slices.Contains([]strategy{shallow, deep, noMerge}, i.strategy):
		i.refuse(refusal.MergeStrategy(chosen.Pos, string(i.strategy)))
	case !known && written.Doubt() != nil:
		i.doubt = written.Doubt()
	case !known:
		i.refuse(refusal.IncludeWithoutPath(b.Pos))
	default:
		i.name = workspace.Join(s.dir, given)
		i.open(s, written.Pos)
	}
	return i
}

// open reads the included file on behalf of the including file. pos is where the path was written.
func (i *include) open(from *scope, pos diag.Span) {
	file, err := from.run.view.Config(i.name)
	broken, isBroken := errors.AsType[*tgfile.SyntaxError](err)
	switch {
	case isBroken:
		i.refuse(broken.Diagnostic)
	case errors.Is(err, fs.ErrNotExist) && from.run.view.MayAppear(i.name):
		i.doubt = &trace.Doubt{
			What:   "a file that is missing, and that git ignores",
			Pos:    pos,
			Remedy: "write that file before the audit, as the pipeline does",
		}
	case errors.Is(err, fs.ErrNotExist) && i.private:
		i.refuse(refusal.LeadsNowhere(pos, "the path of an include"))
	case errors.Is(err, fs.ErrNotExist):
		i.refuse(refusal.MissingInclude(pos, workspace.Rel(from.run.view.Top, i.name)))
	case err != nil:
		i.doubt = &trace.Doubt{What: "a file that is not read: " + err.Error(), Pos: pos}
	case len(file.All("include")) > 0:
		i.refuse(refusal.NestedInclude(file.All("include")[0].Pos))
	default:
		i.scope = newScope(from.run, file, path.Dir(i.name), from.dir)
		i.scope.included = true
	}
}

func (i *include) refuse(fault diag.Diagnostic) {
	i.fault, i.doubt = &fault, &trace.Doubt{What: "an include that Terragrunt refuses", Pos: i.pos}
}
