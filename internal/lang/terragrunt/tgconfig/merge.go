package tgconfig

import (
	"path"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/refusal"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// Config is a file merged with the files that it includes.
type Config struct {
	own    *scope
	layers []layer   // the strongest first
	broken *Obstacle // set if the unit has an autoinclude file that cannot be used
}

// layer is a file whose settings count.
type layer struct {
	*scope
	body     tgfile.Block // the whole file, or else the autoinclude block of a stack's file
	strategy strategy     // how the stronger layers are merged into this one
}

// Obstacle is the reason why a part of a configuration cannot be worked out.
type Obstacle struct {
	Doubt *trace.Doubt
	Fault *diag.Diagnostic // set if Terragrunt stops there too
}

// IsRefusal reports whether there is an obstacle, and Terragrunt stops at it.
func (o *Obstacle) IsRefusal() bool { return o != nil && (o.Fault != nil || o.Doubt.Failure != "") }

func merge(s *scope) *Config {
	c := &Config{own: s, layers: []layer{{s, s.file.Block, shallow}}}
	for _, i := range slices.Backward(s.includes) {
		if i.scope != nil && i.strategy != noMerge {
			c.layers = append(c.layers, layer{i.scope, i.scope.file.Block, i.strategy})
		}
	}
	return c
}

// Lacking returns the obstacle of the first include that is needed and cannot be used, or nil.
func (c *Config) Lacking() *Obstacle {
	for _, i := range c.own.includes {
		if i.fault != nil || i.scope == nil && i.strategy != noMerge {
			return &Obstacle{i.doubt, i.fault}
		}
	}
	return c.broken
}

// Deploys reports whether the file itself has an include or a source, and so is more than a parent of other units.
func (c *Config) Deploys() bool {
	hasSource := func(b tgfile.Block) bool { return b.Arguments["source"] != nil }
	return len(c.own.includes) > 0 || slices.ContainsFunc(c.own.file.All("terraform"), hasSource)
}

// Parents returns the folders whose own unit configuration is included.
func (c *Config) Parents() (dirs []string) {
	loader := c.own.run.loader
	for _, i := range c.own.includes {
		if dir, err := loader.tree.Real(path.Dir(i.name)); err == nil && i.name != "" &&
			path.Base(i.name) == loader.store.ConfigIn(dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}

// Blocks returns the top-level blocks of one kind from all the files, the strongest file first.
func (c *Config) Blocks(kind string) (blocks []Block) {
	for _, l := range c.layers {
		blocks = append(blocks, blocksIn(l.scope, l.body.All(kind))...)
	}
	return blocks
}

// Each returns an argument from every file that sets it, the strongest file first.
// kind names the block that holds the argument, and is "" for an argument at the top level.
func (c *Config) Each(kind, name string) (settings []Setting) {
	for _, l := range c.layers {
		blocks := []tgfile.Block{l.body}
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

// Strongest returns the setting that wins among those of [Config.Each].
func (c *Config) Strongest(kind, name string) Setting { return append(c.Each(kind, name), unset)[0] }

// RemoteState returns the strongest remote_state as a whole, as even a deep merge does. It may be written as a block or
// as an argument.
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

// Generate returns the generate blocks by label, each as an object, or else the reason why they cannot be listed.
func (c *Config) Generate() (map[string]Setting, *Obstacle) {
	blocks := map[string]Setting{}
	for _, l := range c.layers {
		argument := l.setting(l.body, "generate")
		if !argument.Value.IsKnown() {
			return nil, &Obstacle{Doubt: argument.Doubt()}
		}
		labels, own := argument.Items()
		for _, b := range l.body.All("generate") {
			labels, own = append(labels, b.Label), append(own, Setting{Value: l.arguments(b), Pos: b.Pos})
		}
		for i, label := range labels {
			switch _, taken := blocks[label]; {
			case !taken:
				blocks[label] = own[i]
			case l.strategy == shallow:
				doubt := &trace.Doubt{What: "a configuration that Terragrunt refuses", Pos: own[i].Pos}
				return nil, &Obstacle{doubt, new(refusal.GeneratedTwice(own[i].Pos, label))}
			}
		}
	}
	return blocks, nil
}

// Inputs merges the inputs by name. A deep merge would also merge two collections of the same name, so such an input is
// unknown.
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
			if stronger, taken := inputs[name]; !taken {
				inputs[name] = values[i].Value
			} else if l.strategy == deep && stronger.IsKnown() && !stronger.Type().IsPrimitiveType() {
				inputs[name] = trace.UnknownAt(own.Pos, "a deep merge of inputs."+name)
			}
		}
	}
	return Setting{Value: cty.ObjectVal(inputs)}
}
