package tgconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// checkUnitFile returns the first error that Terragrunt has in a unit's file, or in one that it includes,
// whatever the values are. It evaluates nothing. The release of Terragrunt is not known, so a name that a later
// release might add is no error.
func checkUnitFile(f *File) *diag.Diagnostic {
	if f.hasJSONName() {
		return nil // JSON does not tell blocks from arguments, and its expressions have no positions of their own
	}
	return cmp.Or(schemas[""].check(f.Body), checkExpressions(f))
}

// schema is what a block may and must hold. Each list is of words, separated by spaces.
type schema struct {
	required, optional string // arguments
	single, labelled   string // blocks that may stand once, and blocks that need a label
	foreign            string // names of the engines' language that people write here by mistake
}

// schemas has the schema of each kind of block, and that of the file itself under "". It includes the
// arguments that version 1.0 has removed.
var schemas = map[string]schema{
	"": {
		optional: "download_dir generate iam_assume_role_duration iam_assume_role_session_name iam_role " +
			"iam_web_identity_token inputs prevent_destroy remote_state retry_max_attempts retry_sleep_interval_sec " +
			"retryable_errors skip terraform_binary terraform_version_constraint terragrunt_version_constraint",
		single:   "catalog dependencies engine errors exclude include locals remote_state terraform",
		labelled: "dependency feature generate",
		foreign:  "backend data module output provider resource variable",
	},
	"terraform": {
		optional: "copy_terraform_lock_file exclude_from_copy include_in_copy mutable source " +
			"update_source_with_cas version",
		labelled: "after_hook before_hook error_hook extra_arguments",
		foreign:  "backend cloud required_providers required_version",
	},
	"after_hook":      {required: "commands execute"},
	"before_hook":     {required: "commands execute"},
	"dependencies":    {required: "paths"},
	"dependency":      {required: "config_path"},
	"error_hook":      {required: "commands execute on_errors"},
	"extra_arguments": {required: "commands"},
	"generate": {
		required: "contents if_exists path",
		optional: "comment_prefix disable disable_signature hcl_fmt if_disabled mutable",
	},
	"include":      {optional: "expose merge_strategy path"},
	"remote_state": {required: "backend config"},
}

func (s schema) arguments() []string { return strings.Fields(s.required + " " + s.optional) }
func (s schema) blocks() []string    { return strings.Fields(s.single + " " + s.labelled) }

func hasWord(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

// check returns the first error in a block or in those nested in it, or nil.
func (s schema) check(b RawBlock) *diag.Diagnostic {
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		if !slices.Contains(s.arguments(), name) {
			if invalid := s.checkUnknownName("argument", name, diag.SpanOf(b.Arguments[name].Range())); invalid != nil {
				return invalid
			}
		}
	}
	for name := range strings.FieldsSeq(s.required) {
		if b.Arguments[name] == nil {
			return errorAt(b.Pos, "", "%s has no %s, which Terragrunt requires", b.Title(), name)
		}
	}
	for i, inner := range b.Blocks {
		if invalid := cmp.Or(s.checkHeader(inner, b.Blocks[:i]), schemas[inner.Kind].check(inner)); invalid != nil {
			return invalid
		}
	}
	return nil
}

// checkHeader checks the type and the label of a nested block, given the blocks before it.
func (s schema) checkHeader(b RawBlock, earlier []RawBlock) *diag.Diagnostic {
	same := func(other RawBlock) bool { return other.Kind == b.Kind && other.Label == "" }
	switch {
	case !slices.Contains(s.blocks(), b.Kind):
		return s.checkUnknownName("block", b.Kind, b.Pos)
	case b.Label != "":
		return nil
	case hasWord(s.labelled, b.Kind):
		return errorAt(b.Pos, "", "this %s block has no label, which Terragrunt requires", b.Kind)
	case !slices.ContainsFunc(earlier, same):
		return nil
	case b.Kind == "include":
		return errorAt(b.Pos, "give each include a label", "Terragrunt allows one include without a label")
	}
	return errorAt(b.Pos, "merge the two blocks", "Terragrunt allows one %s block in a file", b.Kind)
}

// checkUnknownName returns the error for an argument or a block that the schema lacks, if it is clear what was meant.
// For any other name it returns nil, since a later release may have it.
func (s schema) checkUnknownName(what, name string, pos diag.Span) *diag.Diagnostic {
	invalid := errorAt(pos, "", "Terragrunt has no %s named %s here", what, name)
	switch meant, misspelt := misspelling(name, slices.Concat(s.arguments(), s.blocks())); {
	case slices.Contains(s.arguments(), name):
		invalid.Hint = "write " + name + " = { ... }"
	case slices.Contains(s.blocks(), name):
		invalid.Hint = "write it as a block, without the ="
	case hasWord(s.foreign, name):
		invalid.Hint = "move it to a .tf file, or into the contents of a generate block"
	case misspelt:
		invalid.Hint = "write " + meant
	default:
		return nil
	}
	return invalid
}

// misspelling returns the one of names that name is a misspelling of. It is stricter than [text.Nearest], since a new
// name is often an old one with another word in it.
func misspelling(name string, names []string) (meant string, ok bool) {
	if slices.Contains(names, name) {
		return name, false
	}
	meant, ok = text.Nearest(name, names)
	shorter := min(len(name), len(meant))
	var front, back int
	for front < shorter && name[front] == meant[front] {
		front++
	}
	for back < shorter-front && name[len(name)-1-back] == meant[len(meant)-1-back] {
		back++
	}
	return meant, ok && max(len(name), len(meant))-front-back <= 2
}
