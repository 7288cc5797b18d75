package tgconfig

import (
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

const commitHint = "commit that file if it holds no secret, or else take the value from one that is committed"

// redacts reports whether the evaluation has to treat the content of a file as unknown, because it is private.
func (e *Evaluation) redacts(name string) bool { return !e.unredacted && e.view.isPrivate(name) }

// unlessPrivate wraps a function that reads a file, so that its result is unknown if the file is private.
func unlessPrivate(f stringArgumentFunction) stringArgumentFunction {
	return func(s *scope, c tgeval.Call, name string) (cty.Value, error) {
		if !s.evaluation.redacts(name) {
			return f(s, c, name)
		}
		s.evaluation.view.MarkRead(name)
		reason := c.Reason()
		reason.What += ", whose file git ignores, so that its text is not shown"
		reason.Hint, reason.Private = commitHint, true
		return tgeval.Unknown(reason), nil
	}
}

// privateValue returns the unknown value that stands for a local, an input or a stack's value in a private file.
func privateValue(pos diag.Span) cty.Value {
	return tgeval.Unknown(&tgeval.Reason{
		What: "a value in a file that git ignores", Pos: pos, Hint: commitHint, Private: true,
	})
}

// Unredacted implements [tgeval.Scope].
func (s *scope) Unredacted() *tgeval.Evaluator {
	if s.twin == nil {
		s.twin = s.newTwin()
	}
	return s.twin.evaluator
}

// newTwin returns the same scope in the evaluation that knows the private values.
func (s *scope) newTwin() *scope {
	if s.host != nil {
		return s.host.newTwin().lendTo(s.file)
	}
	twin := newScope(s.evaluation.unredactedTwin(), s.file, s.fileDir, s.dir)
	twin.included = s.included
	if !s.included {
		twin.includes = readIncludes(twin)
	}
	return twin
}

// unredactedTwin returns an evaluation like e, on the same budget and view, in which the private values are known.
func (e *Evaluation) unredactedTwin() *Evaluation {
	if e.twin != nil {
		return e.twin
	}
	opts := e.opts
	opts.Env = maps.Clone(opts.Env)
	for name, value := range opts.Env {
		opts.Env[name] = pipeline.EnvValue{Text: value.Text, Set: value.Set}
	}
	e.twin = &Evaluation{
		loader:      e.loader,
		opts:        opts,
		envKey:      "unredacted " + envKeyOf(opts.Env), // so that no other evaluation shares its results
		view:        e.view,
		meter:       e.meter,
		readResults: map[string]*readResult{},
		unredacted:  true,
	}
	return e.twin
}
