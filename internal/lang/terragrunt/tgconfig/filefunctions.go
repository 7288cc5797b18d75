package tgconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// relativeToFile makes a function whose first argument is a path relative to the calling file.
func relativeToFile(f stringArgumentFunction) function {
	return relativeTo(func(s *scope) string { return s.fileDir }, f)
}

// relativeToUnit makes a function whose first argument is a path relative to the unit.
func relativeToUnit(f stringArgumentFunction) function {
	return relativeTo(func(s *scope) string { return s.dir }, f)
}

// relativeTo makes a function whose first argument is a path relative to the folder that base
// returns. f is handed the joined path.
func relativeTo(base func(*scope) string, f stringArgumentFunction) function {
	ofKnown := withPathArgument("", func(s *scope, c tgeval.Call, name string) (cty.Value, error) {
		if strings.HasPrefix(name, "~") {
			return s.readFailed(c, name, errOutside)
		}
		return f(s, c, workspace.Join(base(s), name))
	})
	return func(s *scope, c tgeval.Call) (cty.Value, error) {
		if len(c.Args) > 0 && !c.Args[0].IsKnown() {
			for _, pattern := range tgeval.MarkedText(c.Args[0]).Patterns() {
				// Each file of code that may be meant counts as read, so that its folder is not taken for a root.
				if filename.IsConfig(pattern) {
					s.evaluation.view.MarkMatchesRead(workspace.Join(base(s), pattern))
				}
			}
		}
		return ofKnown(s, c)
	}
}

// withPathArgument is [withStringArgument] for a function that looks for the file which its argument names.
func withPathArgument(fallback string, f stringArgumentFunction) function {
	call := withStringArgument(fallback, f)
	return func(s *scope, c tgeval.Call) (cty.Value, error) {
		if len(c.Args) > 0 && !c.Args[0].IsKnown() {
			s.evaluation.view.used.hasUnknownPath = true
		}
		return call(s, c)
	}
}

// RestoreHint is the hint for a file that is not there.
const RestoreHint = "correct the path, or restore the file; if the pipeline writes it, list it in .gitignore"

// readFailed returns the result of a call whose file could not be read. The call fails only if the file does not exist
// or does not parse. Terragrunt might read any other file, so try must not move on to its next argument.
func (s *scope) readFailed(c tgeval.Call, name string, err error) (cty.Value, error) {
	if syntaxErr, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return cty.NilVal, tgeval.CallError{Message: fmt.Sprintf("its line %d does not parse", syntaxErr.Pos.Line)}
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return c.Unknown("whose file is not read: " + err.Error()), nil
	}
	if v, isAssumed := s.assumeIgnoredExists(c, name); isAssumed {
		return v, nil
	}
	view := s.evaluation.view
	callErr := tgeval.CallError{
		Message: "there is no such file",
		Hint:    RestoreHint,
		Missing: tgeval.Missing{Files: []string{view.onDisk(name)}},
	}
	if view.GitIgnores(name) {
		callErr.Message, callErr.Uncertain = "there is no such file, and git ignores it", true
	} else if misspelt, found := view.misspelt(callErr.Message, name); found {
		callErr = misspelt
	}
	return cty.NilVal, callErr
}

// readFile implements file.
func readFile(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	f, err := s.evaluation.view.dataFile(name)
	if err != nil {
		return s.readFailed(c, name, err)
	}
	return f.text(), nil
}

// unknownIfExists implements the functions that hash or encode a file. The call fails if the file is
// missing, and is otherwise unknown.
func unknownIfExists(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	if _, err := s.evaluation.view.Find(name); err != nil {
		return s.readFailed(c, name, err)
	}
	return tgeval.Unknown(c.Reason()), nil
}

// fileExists implements fileexists.
func fileExists(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	switch _, err := s.evaluation.view.Find(name); {
	case err == nil:
		return cty.True, nil
	case !errors.Is(err, fs.ErrNotExist):
		return s.readFailed(c, name, err)
	}
	if v, isAssumed := s.assumeIgnoredExists(c, name); isAssumed {
		return v, nil
	}
	return cty.False, nil
}

// fileSet implements fileset. The set is unknown, since a pipeline may write more files, but it
// has at least those that are here.
func fileSet(s *scope, c tgeval.Call, dir string) (cty.Value, error) {
	if len(c.Args) != 2 {
		return cty.NilVal, tgeval.ErrArguments
	}
	pattern, isKnown := syntax.AsString(tgeval.Unmark(c.Args[1]))
	if !isKnown {
		s.evaluation.view.glob(path.Join(dir, "**")) // any file there may be meant
		return tgeval.Unknown(c.Reason()), nil
	}
	var names []cty.Value
	for _, file := range s.evaluation.view.glob(path.Join(dir, pattern)) {
		names = append(names, cty.StringVal(workspace.Rel(dir, file)))
	}
	if names == nil {
		return tgeval.Unknown(c.Reason()), nil
	}
	return tgeval.AtLeast(cty.SetVal(names), c.Reason()), nil
}

// templateFile implements templatefile.
func templateFile(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	f, err := s.evaluation.view.dataFile(name)
	if err != nil {
		return s.readFailed(c, name, err)
	}
	template, invalid := f.template()
	if invalid != nil {
		return s.readFailed(c, name, invalid)
	}
	if len(c.Args) != 2 {
		return cty.NilVal, tgeval.ErrArguments
	}
	inner := newScope(s.evaluation, &File{Name: f.name, Src: f.content}, s.fileDir, s.dir)
	return inner.evaluator.Render(template, c.Args[1])
}

// readTfvars implements read_tfvars_file, which returns the variables as JSON.
func readTfvars(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	file, err := s.evaluation.view.config(name)
	if err != nil {
		return s.readFailed(c, name, err)
	}
	values := newScope(s.evaluation, file, path.Dir(name), s.dir).arguments(file.Body)
	return stdlib.JSONEncode(tgeval.UnmarkDeep(values))
}

// markAsRead implements mark_as_read, which returns its argument.
func markAsRead(_ *scope, c tgeval.Call, _ string) (cty.Value, error) { return c.Args[0], nil }
