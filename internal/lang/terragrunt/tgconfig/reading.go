package tgconfig

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// fromFile makes a function whose first argument is a path relative to the calling file.
func fromFile(f nameFunction) function { return from(func(s *scope) string { return s.folder }, f) }

// fromUnit makes a function whose first argument is a path relative to the unit.
func fromUnit(f nameFunction) function { return from(func(s *scope) string { return s.dir }, f) }

func from(base func(*scope) string, f nameFunction) function {
	ofKnown := named("", func(s *scope, c interp.Call, name string) (cty.Value, error) {
		if strings.HasPrefix(name, "~") {
			return s.unread(c, name, repo.ErrOutside)
		}
		return f(s, c, workspace.Join(base(s), name))
	})
	return func(s *scope, c interp.Call) (cty.Value, error) {
		if len(c.Args) > 0 && !c.Args[0].IsKnown() {
			for _, pattern := range trace.On(c.Args[0]).Possibilities() {
				// Each file that may be meant is a snippet, and makes no root of its folder.
				if filename.IsConfig(pattern) {
					s.run.view.FindAll(workspace.Join(base(s), pattern))
				}
			}
		}
		return ofKnown(s, c)
	}
}

// RestoreHint is the remedy for a file that is not there.
const RestoreHint = "correct the path, or restore the file; if the pipeline writes it, list it in .gitignore"

// LacksFile reports whether a doubt is about a file that is not there, and that git does not ignore.
func LacksFile(d *trace.Doubt) bool { return d != nil && d.Failure != "" && d.Files != nil }

// unread is the result of a call whose file could not be read. The call fails only if the file does not exist or does
// not parse. Terragrunt might read any other file, so try must not move on to its next argument.
func (s *scope) unread(c interp.Call, name string, err error) (cty.Value, error) {
	switch _, broken := errors.AsType[*tgfile.SyntaxError](err); {
	case broken:
		return cty.NilVal, interp.Refusal{Message: err.Error()}
	case !errors.Is(err, fs.ErrNotExist):
		return c.Unknown("whose file is not read: " + err.Error()), nil
	}
	if v, isAssumed := s.assumeIgnored(c, name); isAssumed {
		return v, nil
	}
	refusal := interp.Refusal{
		Message: "there is no such file", Hint: RestoreHint, Lack: trace.Lack{Files: []string{s.run.view.Actual(name)}},
	}
	if s.run.view.MayAppear(name) {
		refusal.Message, refusal.Unsure = "there is no such file, and git ignores it", true
	}
	return cty.NilVal, refusal
}

func readFile(s *scope, c interp.Call, name string) (cty.Value, error) {
	f, err := s.run.view.Data(name)
	if err != nil {
		return s.unread(c, name, err)
	}
	return trace.Text{{Text: string(f.Content), Pos: diag.Start(f.Name), Flows: true}}.Value(), nil
}

func onlyFinds(s *scope, c interp.Call, name string) (cty.Value, error) {
	if _, err := s.run.view.Find(name); err != nil {
		return s.unread(c, name, err)
	}
	return trace.Unknown(c.Doubt()), nil
}

func fileExists(s *scope, c interp.Call, name string) (cty.Value, error) {
	switch _, err := s.run.view.Find(name); {
	case err == nil:
		return cty.True, nil
	case !errors.Is(err, fs.ErrNotExist):
		return s.unread(c, name, err)
	}
	if v, isAssumed := s.assumeIgnored(c, name); isAssumed {
		return v, nil
	}
	return cty.False, nil
}

// fileSet gives an unknown set that has at least the files which are here, since a pipeline may write more.
func fileSet(s *scope, c interp.Call, dir string) (cty.Value, error) {
	if len(c.Args) != 2 {
		return cty.NilVal, interp.ErrArguments
	}
	pattern, isKnown := syntax.AsString(trace.Bare(c.Args[1]))
	if !isKnown {
		s.run.view.Glob(path.Join(dir, "**")) // any file there may be meant
		return trace.Unknown(c.Doubt()), nil
	}
	var names []cty.Value
	for _, file := range s.run.view.Glob(path.Join(dir, pattern)) {
		names = append(names, cty.StringVal(workspace.Rel(dir, file)))
	}
	if names == nil {
		return trace.Unknown(c.Doubt()), nil
	}
	return trace.AtLeast(cty.SetVal(names), c.Doubt()), nil
}

func templateFile(s *scope, c interp.Call, name string) (cty.Value, error) {
	f, err := s.run.view.Data(name)
	if err != nil {
		return s.unread(c, name, err)
	}
	template, problem := f.Template()
	if problem != nil {
		return s.unread(c, name, &tgfile.SyntaxError{Diagnostic: *problem})
	}
	if len(c.Args) != 2 {
		return cty.NilVal, interp.ErrArguments
	}
	inner := newScope(s.run, &tgfile.File{Name: f.Name, Src: f.Content}, s.folder, s.dir)
	return inner.interp.Render(template, c.Args[1])
}

func readVariables(s *scope, c interp.Call, name string) (cty.Value, error) {
	file, err := s.run.view.Config(name)
	if err != nil {
		return s.unread(c, name, err)
	}
	return stdlib.JSONEncode(trace.Plain(newScope(s.run, file, path.Dir(name), s.dir).arguments(file.Block)))
}

func markAsRead(_ *scope, c interp.Call, _ string) (cty.Value, error) { return c.Args[0], nil }
