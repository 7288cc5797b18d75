package terragrunt

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// removals maps each if_disabled that removes a file to the if_exists that may touch the same files.
var removals = map[string]string{"remove": overwrite, "remove_terragrunt": overwriteGenerated}

// readGeneratedFiles returns the files of the generate blocks and of remote_state.
func readGeneratedFiles(c *tgconfig.Config) (files generatedFiles, o Outcome) {
	blocks, err := c.Generate()
	if err != nil {
		o = mergeErrorOutcome(err, "generate")
	}
	add := func(title string, b tgconfig.Setting) *generatedFile {
		g, outcome := readGenerateBlock(title, b)
		o.merge(outcome)
		if g != nil {
			files = append(files, g)
		}
		return g
	}
	for _, label := range slices.Sorted(maps.Keys(blocks)) {
		g := add(fmt.Sprintf("generate %q", label), blocks[label])
		if g != nil && g.outcome.isEmpty() && !g.removes {
			g.setContents(contentsOf(blocks[label], g.unsigned))
		}
	}
	dropSharedPaths(files)
	// remote_state writes only a backend, so an unknown path is taken to replace no file.
	if b := c.RemoteState().Get("generate"); b.IsSet() && b.Reason() == nil {
		if g := add("remote_state", b); g != nil {
			g.setContents(backendContents(b))
		}
	}
	return files, o
}

// readGenerateBlock returns a block's file, still without its text, and what the block means for the unit whether or
// not that file is written. The file is nil if the engine would not read it, or if its path is not known.
func readGenerateBlock(title string, b tgconfig.Setting) (g *generatedFile, o Outcome) {
	if invalid := checkGenerateOptions(title, b); invalid != nil {
		o.reject(*invalid)
		return nil, o
	}
	g = &generatedFile{
		title:    title,
		pos:      b.Pos,
		unsigned: b.Get("disable_signature").Is("true"),
		removes:  b.Get("disable").Is("true"),
	}
	ifDisabled, _ := b.Get("if_disabled").Text()
	if g.removes && removals[ifDisabled] == "" {
		return nil, o
	}
	target := b.Get("path")
	name, _ := target.Text()
	g.name = path.Clean(name)
	switch {
	case target.Reason() != nil:
		if mayNameEngineFile(tgeval.MarkedText(target.Value)) {
			o.addUnknown(MayReplace, "the path of "+title, target.Reason())
		}
		return nil, o
	case !filename.ReadByEngine(g.name):
		return nil, o
	case path.IsAbs(g.name):
		reason := title + " writes to an absolute path, from where a later run may copy the file"
		return nil, gapOutcome(g.uncertaintyIfUnknown(), diag.Gap{Pos: g.pos, Reason: reason})
	}
	g.ifExists, _ = b.Get("if_exists").Text()
	if g.removes {
		g.ifExists = removals[ifDisabled]
	}
	if reason := cmp.Or(b.Get("disable").Reason(), b.Get("if_exists").Reason()); reason != nil {
		g.dropFromLayout()
		g.markDependsOn("whether "+title+" is written", reason)
		g.optional = !reason.Fails() && fillHoles(contentsOf(b, true)).isOnlyBackend()
	}
	return g, o
}

// checkGenerateOptions returns the error in if_exists or if_disabled, which Terragrunt reads even in a disabled block.
func checkGenerateOptions(title string, b tgconfig.Setting) *diag.Diagnostic {
	ifExists, valid := b.Get("if_exists"), []string{overwrite, overwriteGenerated, skip, failIfExists}
	if ifExists.Reason() == nil && !slices.ContainsFunc(valid, ifExists.Is) {
		const hint = "write overwrite, overwrite_terragrunt, skip or error"
		return &diag.Diagnostic{Pos: b.Pos, Message: title + " has no valid if_exists", Hint: hint}
	}
	ifDisabled, _ := b.Get("if_disabled").Text()
	if ifDisabled != "" && ifDisabled != skip && removals[ifDisabled] == "" {
		const hint = "write remove, remove_terragrunt or skip"
		return &diag.Diagnostic{Pos: b.Pos, Message: title + " has no valid if_disabled", Hint: hint}
	}
	return nil
}

// mayNameEngineFile reports whether a partly unknown path may be that of a file which the engine reads.
// It goes by the known text at the end of the path.
func mayNameEngineFile(name tgeval.Text) bool {
	if len(name) == 0 {
		return true
	}
	ending := name[len(name)-1].Text
	return !strings.Contains(ending, ".") || ending == ".json" || ending == ".hcl" || filename.ReadByEngine(ending)
}

// dropSharedPaths makes the files that share a path unknown, because Terragrunt writes them in no fixed order.
func dropSharedPaths(files generatedFiles) {
	firstAt := map[string]*generatedFile{}
	for _, g := range files {
		switch first := firstAt[g.name]; {
		case g.removes:
		case first == nil:
			firstAt[g.name] = g
		default:
			reason := fmt.Sprintf("%s and %s both write %s, in no fixed order", first.title, g.title, g.name)
			why := gapOutcome(g.uncertaintyIfUnknown(), diag.Gap{Pos: g.pos, Reason: reason})
			for _, rival := range []*generatedFile{first, g} {
				rival.dropFromLayout()
				rival.markUnknown(why)
			}
		}
	}
}

// contentsOf returns the text of a generate block, below its signature unless it is unsigned.
// The signature is kept because it makes a generated JSON file invalid, as it does in a real run.
func contentsOf(b tgconfig.Setting, unsigned bool) tgeval.Text {
	text, _ := tgeval.ToText(b.Get("contents").Value, b.Pos)
	if unsigned {
		return text
	}
	prefix, ok := b.Get("comment_prefix").Text()
	if !ok {
		prefix = "# "
	}
	return append(tgeval.Text{{Text: prefix + Signature + "\n", Pos: b.Pos}}, text...)
}

// backendContents returns the text that remote_state generates. It leaves out the backend's type and settings, on which
// no finding depends.
func backendContents(generate tgconfig.Setting) tgeval.Text {
	name, _ := generate.Get("path").Text()
	if path.Ext(name) == ".json" {
		return tgeval.Text{{Text: `{"terraform": {"backend": {"any": {}}}}`, Pos: generate.Pos}}
	}
	return tgeval.Text{{Text: "terraform {\n  backend \"any\" {}\n}\n", Pos: generate.Pos}}
}
