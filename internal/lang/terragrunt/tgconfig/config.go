package tgconfig

import (
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
)

// Config is a file merged with the files that it includes.
type Config struct {
	own            *scope
	layers         []layer // in order of precedence, the highest first
	autoincludeErr error   // see [Config.IncludeError]
}

// layer is a file whose settings count.
type layer struct {
	*scope
	body     RawBlock // the whole file, or else the autoinclude block of a stack's file
	strategy strategy // how the layers of higher precedence are merged into this one
}

// isAutoincludeBlock reports whether the layer is a block of a stack's file, and not a whole file of the unit.
func (l layer) isAutoincludeBlock() bool { return l.body.Kind != "" }

// merge returns the configuration of a file whose includes have been read. A later include takes precedence over an
// earlier one, and the file itself over all of them.
func merge(s *scope) *Config {
	c := &Config{own: s, layers: []layer{{s, s.file.Body, shallow}}}
	for _, i := range slices.Backward(s.includes) {
		if i.scope != nil && i.strategy != noMerge {
			c.layers = append(c.layers, layer{i.scope, i.scope.file.Body, i.strategy})
		}
	}
	return c
}

// File returns the configuration's own file.
func (c *Config) File() *File { return c.own.file }

// IncludeError returns why an included file that is needed cannot be used, or nil. The error is a [*diag.Diagnostic]
// if Terragrunt rejects the include, and a [*tgeval.Reason] if lockaudit cannot work out its path or read its file.
func (c *Config) IncludeError() error {
	if i := firstUnusable(c.own.includes); i != nil {
		return i.err()
	}
	return c.autoincludeErr
}

// Deploys reports whether the file itself has an include or a source, and so is more than a parent of other units.
func (c *Config) Deploys() bool {
	hasSource := func(b RawBlock) bool { return b.Arguments["source"] != nil }
	return len(c.own.includes) > 0 || slices.ContainsFunc(c.own.file.Body.All("terraform"), hasSource)
}

// Parents returns the folders whose terragrunt.hcl this configuration includes.
func (c *Config) Parents() (dirs []string) {
	view := c.own.evaluation.view
	for _, i := range c.own.includes {
		dir := view.Real(path.Dir(i.name))
		if dir != "" && i.name != "" && path.Base(i.name) == view.UnitFileIn(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Blocks returns the top-level blocks of one kind from all the files, in order of precedence.
func (c *Config) Blocks(kind string) (blocks []Block) {
	for _, l := range c.layers {
		blocks = append(blocks, blocksIn(l.scope, l.body.All(kind))...)
	}
	return blocks
}

// AllSettings returns an argument from every file that sets it, in order of precedence. kind names the block that holds
// the argument, and is "" for an argument at the top level.
func (c *Config) AllSettings(kind, name string) (settings []Setting) {
	for _, l := range c.layers {
		blocks := []RawBlock{l.body}
		if kind != "" {
			blocks = l.body.All(kind)
		}
		for _, b := range blocks {
			if found := l.setting(b, name); found.IsSet() {
				settings = append(settings, found)
			}
		}
	}
	return settings
}

// Setting returns the first of [Config.AllSettings], which is the one that Terragrunt uses, or an unset one.
func (c *Config) Setting(kind, name string) Setting {
	return append(c.AllSettings(kind, name), unset)[0]
}

// RemoteState returns the remote_state of the highest precedence as a whole, as even a deep merge does. It may be
// written as a block or as an argument.
func (c *Config) RemoteState() Setting {
	for _, l := range c.layers {
		for _, b := range l.body.All("remote_state") {
			return Setting{Value: l.arguments(b), Pos: b.Pos}
		}
		if found := l.setting(l.body, "remote_state"); found.IsSet() {
			return found
		}
	}
	return unset
}

// Generate returns the generate blocks by label, each as an object. They may be written as blocks or as one argument.
// The error is a [*diag.Diagnostic] for a label that is used twice, and a [*tgeval.Reason] for an unknown argument.
func (c *Config) Generate() (map[string]Setting, error) {
	blocks := map[string]Setting{}
	for _, l := range c.layers {
		argument := l.setting(l.body, "generate")
		if !argument.Value.IsKnown() {
			return nil, argument.Reason()
		}
		labels, own := argument.Items()
		for _, b := range l.body.All("generate") {
			labels = append(labels, b.Label)
			own = append(own, Setting{Value: l.arguments(b), Pos: b.Pos})
		}
		for i, label := range labels {
			switch _, taken := blocks[label]; {
			case !taken:
				blocks[label] = own[i]
			case l.strategy == shallow:
				const hint = `rename one of the two, or include its file with merge_strategy = "deep"`
				return nil, errorAt(own[i].Pos, hint, "generate %q is declared twice for one unit", label)
			}
		}
	}
	return blocks, nil
}

// Inputs merges the inputs by name. An input is unknown if a deep merge would combine two collections for it.
func (c *Config) Inputs() Setting {
	inputs := map[string]cty.Value{}
	for _, l := range c.layers {
		own := l.setting(l.body, "inputs")
		if l.private && own.IsSet() {
			return Setting{Value: privateValue(own.Pos), Pos: own.Pos}
		}
		if !own.Value.IsKnown() {
			return own
		}
		names, values := own.Items()
		for i, name := range names {
			if winner, taken := inputs[name]; !taken {
				inputs[name] = values[i].Value
			} else if l.strategy == deep && winner.IsKnown() && !winner.Type().IsPrimitiveType() {
				inputs[name] = tgeval.UnknownAt(own.Pos, "a deep merge of inputs."+name)
			}
		}
	}
	return Setting{Value: cty.ObjectVal(inputs)}
}
