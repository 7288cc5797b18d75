package tgconfig

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

const commitHint = "commit that file if it holds no secret, or else take the value from one that is committed"

// hides reports whether the evaluation has to take the content of a file for unknown.
func (e *Evaluation) hides(name string) bool { return !e.seesAll && e.view.IsPrivate(name) }

// unlessPrivate makes a function that reads a file give an unknown value for a private one.
func unlessPrivate(f nameFunction) nameFunction {
	return func(s *scope, c interp.Call, name string) (cty.Value, error) {
		if !s.run.hides(name) {
			return f(s, c, name)
		}
		s.run.view.Note(name)
		d := c.Doubt()
		d.What, d.Remedy, d.Private = d.What+", whose file git ignores, so that its text is not shown", commitHint, true
		return trace.Unknown(d), nil
	}
}

// privateValue stands for a local, an input or a stack's value in a private file.
func privateValue(pos diag.Span) cty.Value {
	return trace.Unknown(&trace.Doubt{
		What: "a value in a file that git ignores", Pos: pos, Remedy: commitHint, Private: true,
	})
}

// Insider implements [interp.Scope].
func (s *scope) Insider() *interp.Evaluator {
	if s.insider == nil {
		s.insider = newScope(s.run.insider(), s.file, s.folder, s.dir)
		s.insider.included = s.included
		if !s.included {
			s.insider.includes = readIncludes(s.insider)
		}
	}
	return s.insider.interp
}

// insider returns the same evaluation, on the same budget, with the private values in sight.
func (e *Evaluation) insider() *Evaluation {
	if e.inside != nil {
		return e.inside
	}
	env := maps.Clone(e.env)
	for name, value := range env {
		env[name] = pipeline.EnvValue{Text: value.Text, Set: value.Set}
	}
	e.inside = &Evaluation{
		loader: e.loader, view: e.view, meter: e.meter, imports: map[string]*imported{},
		env: env, envKey: "inside " + keyOf(env), seesAll: true, assumesIgnored: e.assumesIgnored,
	}
	return e.inside
}
