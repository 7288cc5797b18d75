package modules

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Withhold replaces the words of each fault and gap that could quote a private file, so that they are safe to print.
func (g *Graph) Withhold(isPrivate func(file string) bool) {
	for i := range g.Faults {
		f := &g.Faults[i]
		if !f.QuotesNothing && !f.Module.isDownloaded(f.Pos.Filename) && isPrivate(f.Pos.Filename) {
			f.Message, f.Hint, f.Key = diag.Withheld, diag.WithheldHint, ""
		}
	}
	for i := range g.Gaps {
		gap := &g.Gaps[i]
		namesExpression := gap.Kind == diag.NotEvaluated || gap.Kind == diag.NotAssembled
		if namesExpression && !gap.Module.isDownloaded(gap.Pos.Filename) && isPrivate(gap.Pos.Filename) {
			gap.Reason = "an expression that is not shown, since its file lies outside the repository or git ignores it"
			gap.Hint, gap.NeedsSetting = "write the value itself, or commit the file", false
		}
	}
}

// isDownloaded reports whether a file is code of the module's package. That is no secret, wherever init has put it.
func (m *Module) isDownloaded(file string) bool {
	return m.Package != nil && workspace.Within(m.Package.Dir, file) && !filename.IsData(file)
}

// concealPrivateSource returns a call's target with its source concealed, if a private file holds that source.
func (b *builder) concealPrivateSource(caller *Module, target *tfdir.Target) *tfdir.Target {
	file := target.Pos.Filename
	if b.opts.Private == nil || !target.Source.IsKnown() || caller.isDownloaded(file) || !b.opts.Private(file) {
		return target
	}
	target = new(*target) // all roots share the original
	target.Source = target.Source.AsPrivate("a source outside the repository")
	return target
}
