package terragrunt

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// generatedFile is a file that a generate block or remote_state writes or removes, and that the engine would read.
type generatedFile struct {
	title    string // names the block in messages
	pos      diag.Span
	name     string // relative to the working directory
	ifExists string
	unsigned bool // disable_signature is set
	removes  bool // the block is disabled, and removes any file of this name
	optional bool // the block may be disabled, but writes only a backend, and so matters only if it replaces a file

	contents     textSource
	origins      []diag.Span // where each line of the text was written, as in [filledText]
	callsModules bool
	outcome      Outcome        // counts only if the file is written
	reason       *tgeval.Reason // for the first hole in the text
}

// The values of if_exists.
const (
	overwrite          = "overwrite"
	overwriteGenerated = "overwrite_terragrunt"
	skip               = "skip"
	failIfExists       = "error"
)

// generatedFiles are those of one unit, in the order in which they are written.
type generatedFiles []*generatedFile

// has reports whether one of the files has this name.
func (files generatedFiles) has(name string) bool {
	return slices.ContainsFunc(files, func(g *generatedFile) bool { return g.name == name })
}

// isVariablesFile reports whether the file is a .tfvars file.
func (g *generatedFile) isVariablesFile() bool { return filename.Of(g.name).Kind == filename.Values }

// isUnknown reports whether a part of the file that matters is not known.
func (g *generatedFile) isUnknown() bool {
	return !g.outcome.isEmpty() || g.optional || g.reason != nil && g.isVariablesFile()
}

// uncertaintyIfUnknown returns what follows if the file's text is not known. An override file may replace anything.
func (g *generatedFile) uncertaintyIfUnknown() Uncertainty {
	if filename.Of(g.name).Override() {
		return MayReplace
	}
	return MayAdd
}

// markUnknown records why the file's text cannot be used. A variables file gets no gap, because its values matter only
// if a module's source uses one of them.
func (g *generatedFile) markUnknown(why Outcome) {
	if g.isVariablesFile() {
		g.reason = cmp.Or(g.reason, &tgeval.Reason{What: "what " + g.title + " writes", Pos: g.pos})
		return
	}
	g.outcome.merge(why)
}

// markDependsOn is [generatedFile.markUnknown] for a part of the block, which what names, that has an unknown value.
func (g *generatedFile) markDependsOn(what string, reason *tgeval.Reason) {
	var why Outcome
	why.addUnknown(g.uncertaintyIfUnknown(), what, reason)
	g.markUnknown(why)
}

// dropFromLayout makes the layout leave out both this file and any file that it may replace.
func (g *generatedFile) dropFromLayout() { g.contents, g.ifExists = textSource{}, overwrite }

// conflictError returns the error of a block that meets a file which it may not replace or remove.
func (g *generatedFile) conflictError() diag.Diagnostic {
	verb, hint := "replace", `give it another path, or set if_exists = "overwrite"`
	if g.removes {
		verb, hint = "remove", `set if_disabled to "skip" or "remove"`
	}
	message := fmt.Sprintf("%s would %s %s, which Terragrunt did not generate", g.title, verb, g.name)
	return diag.Diagnostic{Pos: g.pos, Message: message, Hint: hint}
}
