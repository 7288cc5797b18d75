package terragrunt

import (
	"path"
	"slices"
	"unique"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// memoryFiles mounts the texts of generated files in the tree, where the rest of lockaudit can read them. Units that
// generate the same text share one file, so that it is parsed only once. It is safe for concurrent use.
type memoryFiles struct {
	tree  *workspace.Tree
	paths once.Map[memoryFile, string]
}

type memoryFile struct {
	name string
	text unique.Handle[string]
}

// textSource is where the text of a generated file is. It is zero if none of that text can be used.
type textSource struct {
	file string                // of the repository, if the text is a copy of one
	text unique.Handle[string] // otherwise the text itself, with its holes filled in
}

// fileOf returns the file that holds the text of a generated one, or "" if none of the text can be used.
func (m *memoryFiles) fileOf(g *generatedFile) string {
	if g.contents.file != "" || g.contents == (textSource{}) {
		return g.contents.file
	}
	return m.paths.Get(memoryFile{g.name, g.contents.text}, func() string {
		folder := workspace.NewMemory()
		folder.Put(path.Base(g.name), 0, []byte(g.contents.text.Value()))
		return path.Join(m.tree.Mount(folder), path.Base(g.name))
	})
}

var moduleBlock = lazyregexp.New(`(?m)^\s*module\s|"module"\s*:`)

// setContents gives the file its text, or else records why that text cannot be used.
func (g *generatedFile) setContents(contents tgeval.Text) {
	if path.Base(g.name) == filename.Lock {
		g.setLockContents(contents)
	} else if text, usable := g.parsableText(contents); usable {
		g.contents = textSource{text: unique.Make(text)}
		g.callsModules = moduleBlock.MatchString(text)
	}
}

// setLockContents accepts a generated lock file only if it is a copy of a file, because a finding can point into that
// file, and a fix can change it.
func (g *generatedFile) setLockContents(contents tgeval.Text) {
	last := contents[len(contents)-1] // the piece before it is the signature
	switch reason := contents.Reason(); {
	case reason != nil:
		g.outcome.addUnknown(Certain, g.title, reason)
	case len(contents) <= 2 && last.Verbatim && last.Pos.Line == 1 && last.Pos.Column == 1:
		g.contents = textSource{file: last.Pos.Filename}
	default:
		gap := diag.Gap{Pos: g.pos, Reason: g.title + " writes the lock file, and not as a copy of one"}
		g.outcome.addGap(Certain, gap)
	}
}

// parsableText returns the contents for the engine's parser, with the holes filled and without the parts that a hole
// could make untrue. It records a gap for each hole that may change a dependency.
func (g *generatedFile) parsableText(contents tgeval.Text) (text string, usable bool) {
	filled := fillHoles(contents)
	g.origins, g.reason = filled.origins, contents.Reason()
	if g.reason == nil {
		return filled.text, true
	}
	missesFile := func(p tgeval.Piece) bool { return p.IsHole() && p.Reason.FailsOnMissingFile() }
	if i := slices.IndexFunc(contents, missesFile); i >= 0 && !g.optional {
		g.markDependsOn(g.title, contents[i].Reason) // the hole may be harmless, but Terragrunt does not get past it
		return "", false
	}
	switch name := filename.Of(g.name); {
	case name.Kind != filename.Config:
	case !name.JSON:
		return g.parsableNativeText(filled)
	case filled.isHarmlessJSON():
		return filled.text, true
	}
	g.markDependsOn(g.title, g.reason)
	return "", false
}

// parsableNativeText is the part of [generatedFile.parsableText] for a configuration in native syntax.
func (g *generatedFile) parsableNativeText(filled filledText) (text string, usable bool) {
	text, risky, parses := filled.cutUnknownParts()
	switch {
	case !parses:
		g.markDependsOn(g.title, g.reason)
		return "", false
	case risky != nil && filename.Of(g.name).Override():
		// If a part of an override were taken out, the settings that this part replaces would seem to count.
		g.markDependsOn(g.title, risky[0].reason)
		return "", false
	}
	for _, h := range risky {
		g.outcome.addUnknown(h.uncertainty, g.title, h.reason)
	}
	return text, true
}
