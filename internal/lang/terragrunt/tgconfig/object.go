package tgconfig

import (
	"errors"
	"maps"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// These attributes of a configuration's object are not evaluated. They are present as unknown values,
// because try would otherwise take them to be missing.
var (
	otherSettings = []string{
		"catalog", "dependencies", "dependency", "download_dir", "engine", "errors", "exclude", "feature",
		"iam_assume_role_duration", "iam_assume_role_session_name", "iam_role", "iam_web_identity_token",
		"prevent_destroy", "skip", "terragrunt_version_constraint",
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
		"comment_prefix":    cty.StringVal("# "),
		"disable":           cty.False,
		"disable_signature": cty.False,
		"hcl_fmt":           noValue,
		"if_disabled":       cty.StringVal("skip"),
	}
	remoteStateDefaults = map[string]cty.Value{
		"disable_dependency_optimization": cty.False,
		"disable_init":                    cty.False,
		"encryption":                      noValue,
		"generate":                        noValue,
	}
)

// configObject returns a configuration as read_terragrunt_config and an exposed include give it.
func configObject(c *Config) cty.Value {
	file := c.own.file
	if c.own.private {
		return privateValue(diag.Start(file.Name))
	}
	if i := firstUnusable(c.own.includes); i != nil {
		return tgeval.Unknown(i.reason)
	}
	switch path.Base(file.Name) {
	case filename.UnitValues:
		return c.own.arguments(file.Body)
	case filename.UnitStack:
		return withUnknown(file, otherOfStack, map[string]cty.Value{"local": c.own.allLocals()})
	}
	attrs := map[string]cty.Value{
		"locals":   c.own.allLocals(),
		"inputs":   c.Inputs().Value,
		"generate": generateObject(c),
	}
	terraform := map[string]cty.Value{"source": c.Setting("terraform", "source").Value}
	attrs["terraform"] = withUnknown(file, otherOfTerraform, terraform)
	for _, name := range []string{"terraform_binary", "terraform_version_constraint"} {
		attrs[name] = c.Setting("", name).Value
		if attrs[name].IsNull() {
			attrs[name] = cty.StringVal("")
		}
	}
	if state := c.RemoteState(); state.IsSet() {
		attrs["remote_state"] = withDefaults(state, remoteStateDefaults)
	}
	return withUnknown(file, otherSettings, attrs)
}

// withUnknown returns an object of attrs, and of an unknown attribute for each of some other settings of a file.
func withUnknown(file *File, others []string, attrs map[string]cty.Value) cty.Value {
	for _, name := range others {
		attrs[name] = tgeval.UnknownAt(diag.Start(file.Name), "the "+name+" of this file, as another one reads it")
	}
	return cty.ObjectVal(attrs)
}

// generateObject returns the generate attribute of [configObject].
func generateObject(c *Config) cty.Value {
	blocks, err := c.Generate()
	if reason, ok := errors.AsType[*tgeval.Reason](err); ok {
		return tgeval.Unknown(reason)
	}
	if err != nil {
		return tgeval.UnknownAt(diag.Of(err).Pos, "a configuration that Terragrunt refuses")
	}
	attrs := map[string]cty.Value{}
	for label, b := range blocks {
		attrs[label] = withDefaults(b, generateDefaults)
	}
	return cty.ObjectVal(attrs)
}

// withDefaults returns the arguments of a block as an object, with a default for each that it leaves out.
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
