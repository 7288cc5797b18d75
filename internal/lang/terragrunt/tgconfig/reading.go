package tgconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// fromFile makes a function whose first argument is a path relative to the calling file.
func fromFile(f nameFunction) function { return from(func(s *scope) string { return s.folder }, f) }

// fromUnit makes a function whose first argument is a path relative to the unit.
func fromUnit(f nameFunction) function { return from(func(s *scope) string { return s.dir }, f) }

func from(base func(*scope) string, f nameFunction) function {
	return named("", func(s *scope, c interp.Call, name string) (cty.Value, error) {
		if strings.HasPrefix(name, "~") {
			return unread(c, repo.ErrOutside)
		}
		return f(s, c, workspace.Join(base(s), name))
	})
}

// unread is the result of a call whose file could not be read. The call fails only if the file does not exist.
// Terragrunt might read any other file, so try must not move on to its next argument.
func unread(c interp.Call, err error) (cty.Value, error) {
	if errors.Is(err, fs.ErrNotExist) {
		return cty.NilVal, err
	}
	return c.Unknown("whose file is not read: " + err.Error()), nil
}

func readFile(s *scope, c interp.Call, name string) (cty.Value, error) {
	f, err := s.run.view.Data(name)
	if err != nil {
		return unread(c, err)
	}
	return trace.Text{{Text: string(f.Content), Pos: syntax.Start(f.Name), Flows: true}}.Value(), nil
}

func fileExists(s *scope, c interp.Call, name string) (cty.Value, error) {
	_, err := s.run.view.Find(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return unread(c, err)
	}
	return cty.BoolVal(err == nil), nil
}

func templateFile(s *scope, c interp.Call, name string) (cty.Value, error) {
	f, err := s.run.view.Data(name)
	if err != nil {
		return unread(c, err)
	}
	template, problem := f.Template()
	if problem != nil {
		return unread(c, &tgfile.SyntaxError{Problem: *problem})
	}
	if len(c.Args) != 2 {
		return cty.NilVal, interp.ErrArguments
	}
	inner := newScope(s.run, &tgfile.File{Name: f.Name, Src: f.Content}, s.folder, s.dir)
	v, diags := inner.interp.Render(template, c.Args[1])
	if diags.HasErrors() {
		return v, fmt.Errorf("its line %d fails", syntax.Problems(f.Name, diags)[0].Pos.Line)
	}
	return v, nil
}

func readVariables(s *scope, c interp.Call, name string) (cty.Value, error) {
	file, err := s.run.view.Config(name)
	if err != nil {
		return unread(c, err)
	}
	return stdlib.JSONEncode(trace.Plain(newScope(s.run, file, path.Dir(name), s.dir).arguments(file.Block)))
}

func markAsRead(_ *scope, c interp.Call, _ string) (cty.Value, error) { return c.Args[0], nil }
