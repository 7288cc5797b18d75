package tgconfig

import (
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
)

// These attributes of a configuration's object are not evaluated. They are present as unknown values,
// because try would otherwise take them to be missing.
var (
	otherSettings = []string{
		"dependencies", "dependency", "download_dir", "engine", "errors", "exclude", "feature", "iam_assume_role_duration",
		"iam_assume_role_session_name", "iam_role", "iam_web_identity_token", "prevent_destroy", "skip", "stack", "terragrunt_version_constraint", "unit",
	}
	otherOfTerraform = []string{"after_hook", "before_hook", "copy_terraform_lock_file", "error_hook", "exclude_from_copy", "extra_arguments", "include_in_copy"}
)

// objectOf returns a configuration as read_terragrunt_config and an exposed include give it.
func objectOf(c *Config) cty.Value {
	if c.own.private {
		return privateValue(syntax.Start(c.own.file.Name))
	}
	if obstacle := c.Lacking(); obstacle != nil {
		return trace.Unknown(obstacle.Doubt)
	}
	with := func(others []string, known map[string]cty.Value) cty.Value {
		for _, name := range others {
			known[name] = trace.UnknownAt(syntax.Start(c.own.file.Name), "the "+name+" of this file, as another one reads it")
		}
		return cty.ObjectVal(known)
	}
	attrs := map[string]cty.Value{
		"locals": c.own.allLocals(), "inputs": c.Inputs().Value, "generate": generateObject(c),
		"terraform": with(otherOfTerraform, map[string]cty.Value{"source": c.Strongest("terraform", "source").Value}),
	}
	for _, name := range []string{"terraform_binary", "terraform_version_constraint"} {
		if attrs[name] = c.Strongest("", name).Value; attrs[name].IsNull() {
			attrs[name] = cty.StringVal("")
		}
	}
	if state := c.RemoteState(); state.IsSet() {
		attrs["remote_state"] = state.Value
	}
	return with(otherSettings, attrs)
}

func generateObject(c *Config) cty.Value {
	blocks, obstacle := c.Generate()
	if obstacle != nil {
		return trace.Unknown(obstacle.Doubt)
	}
	attrs := map[string]cty.Value{}
	for label, b := range blocks {
		attrs[label] = withDefaults(b)
	}
	return cty.ObjectVal(attrs)
}

// withDefaults fills in what a generate block leaves out, since a reader that asks for it does not fail in Terragrunt.
func withDefaults(block Setting) cty.Value {
	names, values := block.Items()
	if names == nil {
		return block.Value
	}
	attrs := map[string]cty.Value{
		"comment_prefix": cty.StringVal("# "), "disable": cty.False, "disable_signature": cty.False, "if_disabled": cty.StringVal("skip"),
	}
	for i, name := range names {
		attrs[name] = values[i].Value
	}
	return cty.ObjectVal(attrs)
}
