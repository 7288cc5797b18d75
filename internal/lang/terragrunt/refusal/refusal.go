// Package refusal lists the mistakes on which Terragrunt stops, apart from syntax errors, and words each for a report.
package refusal

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// MergeStrategy is for an include whose merge_strategy Terragrunt does not know.
func MergeStrategy(pos syntax.Span, strategy string) syntax.Problem {
	return syntax.Problem{Pos: pos, Message: fmt.Sprintf("an include has no merge_strategy %q", strategy), Hint: "write shallow, deep or no_merge"}
}

// IncludeWithoutPath is for an include that names no file.
func IncludeWithoutPath(pos syntax.Span) syntax.Problem {
	return syntax.Problem{Pos: pos, Message: "an include has no path"}
}

// MissingInclude is for an include of a file that does not exist.
func MissingInclude(pos syntax.Span, name string) syntax.Problem {
	return syntax.Problem{Pos: pos, Message: "there is no " + name + " to include", Hint: "correct the path, or restore the file"}
}

// NestedInclude is for an include block in a file that is itself included.
func NestedInclude(pos syntax.Span) syntax.Problem {
	return syntax.Problem{
		Pos: pos, Message: "a file that is included has an include, and Terragrunt allows one level",
		Hint: "move this block to the units, or use read_terragrunt_config",
	}
}

// InvalidSource is for a terraform.source that Terragrunt cannot parse.
func InvalidSource(pos syntax.Span, written string, why error) syntax.Problem {
	return syntax.Problem{Pos: pos, Message: fmt.Sprintf("terraform.source, %q, is invalid: %v", source.Redact(written), why)}
}

// GeneratedTwice is for the second generate block with some label.
func GeneratedTwice(pos syntax.Span, label string) syntax.Problem {
	return syntax.Problem{
		Pos: pos, Message: fmt.Sprintf("generate %q is declared twice for one unit", label),
		Hint: `rename one of the two, or include its file with merge_strategy = "deep"`,
	}
}

// IfExists is for a block that generates a file, and whose if_exists is missing or invalid.
func IfExists(pos syntax.Span, block string) syntax.Problem {
	return syntax.Problem{Pos: pos, Message: block + " has no valid if_exists", Hint: "write overwrite, overwrite_terragrunt, skip or error"}
}

// WouldReplace is for a block that generates a file over another which it may not replace.
func WouldReplace(pos syntax.Span, block, file string) syntax.Problem {
	return clash(pos, block+" would replace "+file, `give it another path, or set if_exists = "overwrite"`)
}

// WouldRemove is for a disabled block that meets a file which it may not remove.
func WouldRemove(pos syntax.Span, block, file string) syntax.Problem {
	return clash(pos, block+" would remove "+file, `set if_disabled to "skip" or "remove"`)
}

func clash(pos syntax.Span, action, hint string) syntax.Problem {
	return syntax.Problem{Pos: pos, Message: action + ", which Terragrunt did not generate", Hint: hint}
}
