// Package mistakes finds what Terragrunt refuses in a file, whatever the values are. It evaluates nothing.
//
// The release of Terragrunt is not known, so a name that a later release might add is no mistake.
package mistakes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// InUnit returns the first mistake in a unit's file or in one that it includes, or nil.
func InUnit(f *tgfile.File) *diag.Diagnostic {
	if strings.HasSuffix(f.Name, ".json") {
		return nil // JSON does not tell blocks from arguments, and its expressions have no positions of their own
	}
	return cmp.Or(shapes[""].check(f.Block), inExpressions(f))
}

// shape is what a block may and must hold. Its lists are words, separated by spaces.
type shape struct {
	required, optional string // arguments
	single, labelled   string // blocks that may stand once, and blocks that need a label
	foreign            string // names of the engines' language that people write here by mistake
}

// shapes has the blocks by kind, and the file itself under "". It includes the arguments that version 1.0 has removed.
var shapes = map[string]shape{
	"": {
		optional: "download_dir generate iam_assume_role_duration iam_assume_role_session_name iam_role " +
			"iam_web_identity_token inputs prevent_destroy " +
			"remote_state retry_max_attempts retry_sleep_interval_sec retryable_errors skip terraform_binary " +
			"terraform_version_constraint terragrunt_version_constraint",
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
		required: "contents if_exists path", optional: "comment_prefix disable disable_signature hcl_fmt if_disabled",
	},
	"include":      {optional: "expose merge_strategy path"},
	"remote_state": {required: "backend config"},
}

func (s shape) arguments() []string { return strings.Fields(s.required + " " + s.optional) }
func (s shape) blocks() []string    { return strings.Fields(s.single + " " + s.labelled) }

func has(words, word string) bool { return slices.Contains(strings.Fields(words), word) }

func (s shape) check(b tgfile.Block) *diag.Diagnostic {
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		if !slices.Contains(s.arguments(), name) {
			if problem := s.stranger("argument", name, diag.SpanOf(b.Arguments[name].Range())); problem != nil {
				return problem
			}
		}
	}
	for name := range strings.FieldsSeq(s.required) {
		if b.Arguments[name] == nil {
			return &diag.Diagnostic{
				Pos: b.Pos, Message: fmt.Sprintf("%s has no %s, which Terragrunt requires", b.Title(), name),
			}
		}
	}
	for i, inner := range b.Blocks {
		if problem := cmp.Or(s.checkHeader(inner, b.Blocks[:i]), shapes[inner.Kind].check(inner)); problem != nil {
			return problem
		}
	}
	return nil
}

func (s shape) checkHeader(b tgfile.Block, earlier []tgfile.Block) *diag.Diagnostic {
	same := func(other tgfile.Block) bool { return other.Kind == b.Kind && other.Label == "" }
	switch {
	case !slices.Contains(s.blocks(), b.Kind):
		return s.stranger("block", b.Kind, b.Pos)
	case b.Label != "":
	case has(s.labelled, b.Kind):
		return &diag.Diagnostic{
			Pos: b.Pos, Message: "this " + b.Kind + " block has no label, which Terragrunt requires",
		}
	case slices.ContainsFunc(earlier, same) && b.Kind == "include":
		return &diag.Diagnostic{
			Pos: b.Pos, Message: "Terragrunt allows one include without a label", Hint: "give each include a label",
		}
	case slices.ContainsFunc(earlier, same):
		return &diag.Diagnostic{
			Pos: b.Pos, Message: "Terragrunt allows one " + b.Kind + " block in a file", Hint: "merge the two blocks",
		}
	}
	return nil
}

// stranger judges an argument or a block that the shape does not have as such.
func (s shape) stranger(sort, name string, pos diag.Span) *diag.Diagnostic {
	problem := &diag.Diagnostic{Pos: pos, Message: fmt.Sprintf("Terragrunt has no %s named %s here", sort, name)}
	switch meant, misspelt := misspelling(name, slices.Concat(s.arguments(), s.blocks())); {
	case slices.Contains(s.arguments(), name):
		problem.Hint = "write " + name + " = { ... }"
	case slices.Contains(s.blocks(), name):
		problem.Hint = "write it as a block, without the ="
	case has(s.foreign, name):
		problem.Hint = "move it to a .tf file, or into the contents of a generate block"
	case misspelt:
		problem.Hint = "write " + meant
	default:
		return nil
	}
	return problem
}

// inDependencyUse finds a misspelling of outputs, as in dependency.vpc.output.id.
func inDependencyUse(ref hcl.Traversal) *diag.Diagnostic {
	if len(ref) < 3 || ref.RootName() != "dependency" {
		return nil
	}
	step, _ := ref[2].(hcl.TraverseAttr)
	if meant, misspelt := misspelling(step.Name, []string{"outputs", "inputs"}); misspelt && meant != step.Name {
		return &diag.Diagnostic{
			Pos:     diag.SpanOf(ref.SourceRange()),
			Message: "a dependency has no attribute named " + step.Name,
			Hint:    "write " + meant,
		}
	}
	return nil
}

// misspelling is stricter than [text.Nearest], since a new name is often an old one with another word in it.
func misspelling(name string, names []string) (meant string, ok bool) {
	meant, ok = text.Nearest(name, names)
	shorter := min(len(name), len(meant))
	var front, back int
	for front < shorter && name[front] == meant[front] {
		front++
	}
	for back < shorter-front && name[len(name)-1-back] == meant[len(meant)-1-back] {
		back++
	}
	return meant, ok && name != meant && max(len(name), len(meant))-front-back <= 2
}
