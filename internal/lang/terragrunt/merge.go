package terragrunt

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// setting is the value of an argument. It is null if there is none.
type setting struct {
	value cty.Value
	pos   syntax.Span
}

var unset = setting{value: cty.NullVal(cty.DynamicPseudoType)}

func (s *scope) setting(b block, name string) setting {
	if expr := b.arguments[name]; expr != nil {
		return setting{s.value(expr), syntax.SpanOf(expr.Range())}
	}
	return unset
}

func (s setting) isSet() bool          { return !s.value.IsNull() }
func (s setting) doubt() *Doubt        { return doubtIn(s.value) }
func (s setting) text() (string, bool) { return syntax.AsString(bare(s.value)) }

func (s setting) is(text string) bool {
	own, ok := s.text()
	return ok && own == text
}

// get returns an attribute of an object.
func (s setting) get(name string) setting {
	v, diags := traverse(s.value, hcl.Traversal{hcl.TraverseAttr{Name: name}})
	if diags.HasErrors() {
		return unset
	}
	return setting{v, s.pos}
}

// items returns the elements of a list or an object that is known.
func (s setting) items() (keys []string, values []setting) {
	if v := bare(s.value); v.IsKnown() && !v.IsNull() && v.CanIterateElements() {
		for key, value := range v.Elements() {
			name, _ := syntax.AsString(key)
			keys, values = append(keys, name), append(values, setting{value, s.pos})
		}
	}
	return keys, values
}

func (s setting) texts() (texts []string) {
	_, items := s.items()
	for _, item := range items {
		if text, ok := item.text(); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// layer is a file whose settings count.
type layer struct {
	*scope
	strategy strategy // how the stronger ones are merged into it
}

// layers returns a file and what it includes, the strongest first.
func (s *scope) layers() []layer {
	layers := []layer{{s, shallow}}
	for _, i := range slices.Backward(s.includes) {
		if i.scope != nil && i.strategy != noMerge {
			layers = append(layers, layer{i.scope, i.strategy})
		}
	}
	return layers
}

// lacking returns an include that counts and cannot be used, or nil.
func (s *scope) lacking() *include {
	if i := slices.IndexFunc(s.includes, func(i *include) bool { return i.fault != nil || i.scope == nil && i.strategy != noMerge }); i >= 0 {
		return s.includes[i]
	}
	return nil
}

// each returns an argument from every layer that sets it. kind names the block that it is in, if any.
func (s *scope) each(kind, name string) (settings []setting) {
	for _, l := range s.layers() {
		blocks := []block{l.config.block}
		if kind != "" {
			blocks = l.config.all(kind)
		}
		for _, b := range blocks {
			if found := l.setting(b, name); found.isSet() {
				settings = append(settings, found)
			}
		}
	}
	return settings
}

func (s *scope) strongest(kind, name string) setting { return append(s.each(kind, name), unset)[0] }

// remoteState may be a block or an argument. The strongest counts as a whole.
func (s *scope) remoteState() setting {
	for _, l := range s.layers() {
		for _, b := range l.config.all("remote_state") {
			return setting{l.arguments(b), b.pos}
		}
		if found := l.setting(l.config.block, "remote_state"); found.isSet() {
			return found
		}
	}
	return unset
}

// generateBlocks returns them by label, or else why Terragrunt refuses them, or why they are not known.
func (s *scope) generateBlocks() (map[string]setting, *syntax.Problem, *Doubt) {
	blocks := map[string]setting{}
	for _, l := range s.layers() {
		argument := l.setting(l.config.block, "generate")
		if !argument.value.IsKnown() {
			return nil, nil, argument.doubt()
		}
		labels, own := argument.items()
		for _, b := range l.config.all("generate") {
			labels, own = append(labels, b.label), append(own, setting{l.arguments(b), b.pos})
		}
		for i, label := range labels {
			switch _, taken := blocks[label]; {
			case !taken:
				blocks[label] = own[i]
			case l.strategy != deep:
				return nil, &syntax.Problem{
					Pos: own[i].pos, Message: fmt.Sprintf("generate %q is declared twice for one unit", label),
					Hint: `rename one of the two, or include its file with merge_strategy = "deep"`,
				}, nil
			}
		}
	}
	return blocks, nil, nil
}

// inputs merges by name. A deep merge would also merge the values, so where two meet, the result is not known.
func (s *scope) inputs() cty.Value {
	inputs := map[string]cty.Value{}
	for _, l := range s.layers() {
		own := l.setting(l.config.block, "inputs")
		if !own.value.IsKnown() {
			return own.value
		}
		names, values := own.items()
		for i, name := range names {
			if stronger, taken := inputs[name]; !taken {
				inputs[name] = values[i].value
			} else if l.strategy == deep && stronger.IsKnown() && !stronger.Type().IsPrimitiveType() {
				inputs[name] = unknown(&Doubt{"a deep merge of inputs." + name, own.pos})
			}
		}
	}
	return cty.ObjectVal(inputs)
}

// The other attributes of a configuration's object. They must be there, or try() would take them to be missing.
var (
	otherSettings = []string{
		"dependencies", "dependency", "download_dir", "engine", "errors", "exclude", "feature", "iam_assume_role_duration",
		"iam_assume_role_session_name", "iam_role", "iam_web_identity_token", "prevent_destroy", "skip", "stack", "terragrunt_version_constraint", "unit",
	}
	otherOfTerraform = []string{"after_hook", "before_hook", "copy_terraform_lock_file", "error_hook", "exclude_from_copy", "extra_arguments", "include_in_copy"}
)

// object returns a configuration as read_terragrunt_config and an exposed include give it.
func (s *scope) object() cty.Value {
	if i := s.lacking(); i != nil {
		return unknown(i.doubt)
	}
	with := func(others []string, known map[string]cty.Value) cty.Value {
		for _, name := range others {
			known[name] = unknown(&Doubt{"the " + name + " of this file, as another one reads it", syntax.Start(s.config.name)})
		}
		return cty.ObjectVal(known)
	}
	attrs := map[string]cty.Value{
		"locals": s.allLocals(), "inputs": s.inputs(), "generate": s.generateObject(),
		"terraform": with(otherOfTerraform, map[string]cty.Value{"source": s.strongest("terraform", "source").value}),
	}
	for _, name := range []string{"terraform_binary", "terraform_version_constraint"} {
		if attrs[name] = s.strongest("", name).value; attrs[name].IsNull() {
			attrs[name] = cty.StringVal("")
		}
	}
	if state := s.remoteState(); state.isSet() {
		attrs["remote_state"] = state.value
	}
	return with(otherSettings, attrs)
}

func (s *scope) generateObject() cty.Value {
	blocks, fault, doubt := s.generateBlocks()
	switch {
	case fault != nil:
		return unknown(&Doubt{"a configuration that Terragrunt refuses", fault.Pos})
	case doubt != nil:
		return unknown(doubt)
	}
	attrs := map[string]cty.Value{}
	for label, b := range blocks {
		attrs[label] = b.value
	}
	return cty.ObjectVal(attrs)
}
