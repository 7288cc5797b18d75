package tgconfig

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// include is an include block, with the file that it leads to.
type include struct {
	label    string
	pos      diag.Span
	strategy strategy
	name     string // of the included file; "" if the path is not known
	private  bool   // name is made from a private value
	hidden   bool   // expose is known to be false
	scope    *scope // nil if the file cannot be used

	reason  *tgeval.Reason   // why the file cannot be used
	invalid *diag.Diagnostic // set if Terragrunt could not use it either
}

// strategy is a merge_strategy.
type strategy string

const (
	shallow strategy = "shallow"
	deep    strategy = "deep"
	noMerge strategy = "no_merge"

	// overlaid is how an autoinclude is merged into its unit: as shallow, but a generate block may replace another.
	overlaid strategy = ""
)

// readIncludes opens the files that a file includes. Their paths are evaluated as if the file had no includes.
func readIncludes(s *scope) (includes []*include) {
	for _, b := range s.file.Body.All("include") {
		includes = append(includes, readInclude(s, b))
	}
	return includes
}

// readInclude evaluates an include block of the file of s, and opens the file that it names.
func readInclude(s *scope, b RawBlock) *include {
	i := &include{label: b.Label, pos: b.Pos, strategy: shallow}
	target, mergeStrategy := s.setting(b, "path"), s.setting(b, "merge_strategy")
	if text, ok := mergeStrategy.Text(); ok && text != "" {
		i.strategy = strategy(text)
	}
	expose := s.setting(b, "expose")
	i.hidden = !expose.IsSet() || expose.Is("false")
	name, known := target.Text()
	if !known {
		name, known = target.PrivateText()
		i.private = known
	}
	switch {
	case mergeStrategy.Reason() != nil:
		i.reason = mergeStrategy.Reason()
	case !slices.Contains([]strategy{shallow, deep, noMerge}, i.strategy):
		const hint = "write shallow, deep or no_merge"
		i.reject(errorAt(mergeStrategy.Pos, hint, "an include has no merge_strategy %q", i.strategy))
	case !known && target.Reason() != nil:
		i.reason = target.Reason()
	case !known:
		i.reject(errorAt(b.Pos, "", "an include has no path"))
	default:
		i.name = workspace.Join(s.dir, name)
		i.open(s, target.Pos)
	}
	return i
}

// open reads the included file on behalf of the including file. pos is where the path was written.
func (i *include) open(from *scope, pos diag.Span) {
	view := from.evaluation.view
	file, err := view.config(i.name)
	syntaxErr, isSyntaxError := errors.AsType[*diag.Diagnostic](err)
	isMissing := errors.Is(err, fs.ErrNotExist)
	switch {
	case isSyntaxError:
		i.reject(syntaxErr)
	case isMissing && view.GitIgnores(i.name):
		i.reason = &tgeval.Reason{
			What: "a file that is missing, and that git ignores",
			Pos:  pos,
			Hint: "write that file before the audit, as the pipeline does",
		}
	case isMissing && i.private:
		i.reject(PrivatePathError(pos, "the path of an include"))
	case isMissing:
		name := workspace.Rel(view.Top, i.name)
		gone := errorAt(pos, "correct the path, or restore the file", "there is no %s to include", name)
		i.reject(new(view.WithSpelling(*gone, i.name)))
	case err != nil:
		i.reason = unreadFile(pos, err)
	case len(file.Body.All("include")) > 0:
		i.reject(&diag.Diagnostic{
			Pos:     file.Body.All("include")[0].Pos,
			Message: "a file that is included has an include, and Terragrunt allows one level",
			Hint:    "move this block to the units, or use read_terragrunt_config",
		})
	default:
		i.scope = newScope(from.evaluation, file, path.Dir(i.name), from.dir)
		i.scope.included = true
	}
}

// reject records that Terragrunt stops at this include.
func (i *include) reject(invalid *diag.Diagnostic) {
	i.invalid = invalid
	i.reason = &tgeval.Reason{What: "an include that Terragrunt refuses", Pos: i.pos}
}

// err returns why the file cannot be used.
func (i *include) err() error {
	if i.invalid != nil {
		return i.invalid
	}
	return i.reason
}

// unreadFile returns the reason for an included file that lockaudit cannot read, although Terragrunt might.
func unreadFile(pos diag.Span, err error) *tgeval.Reason {
	return &tgeval.Reason{What: "a file that is not read: " + err.Error(), Pos: pos}
}

// firstUnusable returns the first include that Terragrunt rejects, or whose file is to be merged and is not at hand.
func firstUnusable(includes []*include) *include {
	for _, i := range includes {
		if i.invalid != nil || i.scope == nil && i.strategy != noMerge {
			return i
		}
	}
	return nil
}
