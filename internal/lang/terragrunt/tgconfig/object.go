package tgconfig

import (
	"maps"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// These attributes of a configuration's object are not evaluated. They are present as unknown values,
// because try would otherwise take them to be missing.
var (
	otherSettings = []string{
		"catalog", "dependencies", "dependency", "download_dir", "engine", "errors", "exclude", "feature",
		"iam_assume_role_duration",
		"iam_assume_role_session_name", "iam_role", "iam_web_identity_token", "prevent_destroy", "skip",
		"terragrunt_version_constraint",
	}
	otherOfTerraform = []string{
		"after_hook", "before_hook", "copy_terraform_lock_file", "error_hook", "exclude_from_copy", "extra_arguments",
		"include_in_copy",
	}
	otherOfStack = []string{"stack", "unit"}
)

// Terragrunt fills in what a block leaves out, so a reader that asks for one of these does not fail.
var (
	noValue          = cty.NullVal(cty.DynamicPseudoType)
	generateDefaults = map[string]cty.Value{
		"comment_prefix": cty.StringVal("# "), "disable": cty.False, "disable_signature": cty.False,
		"hcl_fmt": noValue, "if_disabled": cty.StringVal("skip"),
	}
	remoteStateDefaults = map[string]cty.Value{
		"disable_dependency_optimization": cty.False,
		"disable_init":                    cty.False,
		"encryption":                      noValue,
		"generate":                        noValue,
	}
)

// objectOf returns a configuration as read_terragrunt_config and an exposed include give it.
func objectOf(c *Config) cty.Value {
	if c.own.private {
		return privateValue(diag.Start(c.own.file.Name))
	}
	if obstacle := c.Lacking(); obstacle != nil {
		return trace.Unknown(obstacle.Doubt)
	}
	with := func(others []string, known map[string]cty.Value) cty.Value {
		for _, name := range others {
			known[name] = trace.UnknownAt(diag.Start(c.own.file.Name),
				"the "+name+" of this file, as another one reads it")
		}
		return cty.ObjectVal(known)
	}
	switch path.Base(c.own.file.Name) {
	case filename.UnitValues:
		return c.own.arguments(c.own.file.Block)
	case filename.UnitStack:
		return with(otherOfStack, map[string]cty.Value{"local": c.own.allLocals()})
	}
	attrs := map[string]cty.Value{
		"locals": c.own.allLocals(), "inputs": c.Inputs().Value, "generate": generateObject(c),
		"terraform": with(otherOfTerraform, map[string]cty.Value{"source": c.Strongest("terraform", "source").Value}),
	}
	for _, name := range []string{"terraform_binary", "terraform_version_constraint"} {
		attrs[name] = c.Strongest("", name).Value
		if attrs[name].IsNull() {
			attrs[name] = cty.StringVal("")
		}
	}
	if state := c.RemoteState(); state.IsSet() {
		attrs["remote_state"] = withDefaults(state, remoteStateDefaults)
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
		attrs[label] = withDefaults(b, generateDefaults)
	}
	return cty.ObjectVal(attrs)
}

func withDefaults(block Setting, defaults map[string]cty.Value) cty.Value {
	names, values := block.Items()
	if names == nil {
		return block.Value
	}
	attrs := maps.Clone(defaults)
	for i, name := range names {
		attrs[name] = values[i].Value
	}
	return cty.ObjectVal(attrs)
}
