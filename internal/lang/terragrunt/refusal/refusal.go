// Package refusal lists the mistakes on which Terragrunt stops, apart from syntax errors, and words each for a report.
package refusal

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// MergeStrategy is for an include whose merge_strategy Terragrunt does not know.
func MergeStrategy(pos diag.Span, strategy string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: fmt.Sprintf("an include has no merge_strategy %q", strategy),
		Hint:    "write shallow, deep or no_merge",
	}
}

// IncludeWithoutPath is for an include that names no file.
func IncludeWithoutPath(pos diag.Span) diag.Diagnostic {
	return diag.Diagnostic{Pos: pos, Message: "an include has no path"}
}

// MissingInclude is for an include of a file that does not exist.
func MissingInclude(pos diag.Span, name string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: "there is no " + name + " to include", Hint: "correct the path, or restore the file",
	}
}

// NestedInclude is for an include block in a file that is itself included.
func NestedInclude(pos diag.Span) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: "a file that is included has an include, and Terragrunt allows one level",
		Hint: "move this block to the units, or use read_terragrunt_config",
	}
}

// InvalidSource is for a terraform.source that Terragrunt cannot parse.
func InvalidSource(pos diag.Span, written string, why error) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: fmt.Sprintf("terraform.source, %q, is invalid: %v", source.Redact(written), why),
	}
}

// GeneratedTwice is for the second generate block with some label.
func GeneratedTwice(pos diag.Span, label string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: fmt.Sprintf("generate %q is declared twice for one unit", label),
		Hint: `rename one of the two, or include its file with merge_strategy = "deep"`,
	}
}

// IfExists is for a block that generates a file, and whose if_exists is missing or invalid.
func IfExists(pos diag.Span, block string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: block + " has no valid if_exists",
		Hint:    "write overwrite, overwrite_terragrunt, skip or error",
	}
}

// WouldReplace is for a block that generates a file over another which it may not replace.
func WouldReplace(pos diag.Span, block, file string) diag.Diagnostic {
	return clash(pos, block+" would replace "+file, `give it another path, or set if_exists = "overwrite"`)
}

// WouldRemove is for a disabled block that meets a file which it may not remove.
func WouldRemove(pos diag.Span, block, file string) diag.Diagnostic {
	return clash(pos, block+" would remove "+file, `set if_disabled to "skip" or "remove"`)
}

func clash(pos diag.Span, action, hint string) diag.Diagnostic {
	return diag.Diagnostic{Pos: pos, Message: action + ", which Terragrunt did not generate", Hint: hint}
}

// LeadsNowhere is for a path that is made from a private value, and so may not be shown.
func LeadsNowhere(pos diag.Span, what string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: what + " leads nowhere with the values that --env passes on, or that a file which git ignores gives",
		Hint:    "check those values; to see the path, give each variable as --env NAME=VALUE",
	}
}

// IfDisabled is for a block that generates a file, and whose if_disabled is invalid.
func IfDisabled(pos diag.Span, block string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: block + " has no valid if_disabled", Hint: "write remove, remove_terragrunt or skip",
	}
}

// MisplacedVersion is for a terraform.version beside a source that is not a registry's, or that has a version of its
// own.
func MisplacedVersion(pos diag.Span) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: "terraform.version needs a tfr:// source without ?version=",
		Hint:    "give the version in one place",
	}
}

// NoCode is for a unit whose working directory would hold no configuration.
func NoCode(pos diag.Span, hint string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: "the unit has no .tf or .tofu file, of its own or from a source", Hint: hint,
	}
}

// NoBackend is for a remote_state that generates no backend block, and finds none.
func NoBackend(pos diag.Span, backend string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos: pos, Message: fmt.Sprintf("remote_state needs a backend %q block, and the unit's code has none", backend),
		Hint: `add generate = { path = "backend.tf", if_exists = "overwrite_terragrunt" } to remote_state`,
	}
}

// MissingDependency is for a dependency or dependencies block that names no unit.
func MissingDependency(pos diag.Span, block, name string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: fmt.Sprintf("%s leads to %s, where there is no unit", block, name),
		Hint:    "correct the path, or remove the dependency",
	}
}

// CircularDependency is for a dependency block that leads back to its own unit.
func CircularDependency(pos diag.Span, title string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: title + " leads back to this unit, through the dependencies of other units",
		Hint:    "remove one dependency of the circle",
	}
}

// InStack is for a unit or stack block that cannot be generated. complaint is worded to follow the block's name.
func InStack(pos diag.Span, block, complaint string) diag.Diagnostic {
	return diag.Diagnostic{Pos: pos, Message: block + " " + complaint + ", so Terragrunt refuses the whole stack"}
}

// Undeclared is for a reference to a block that neither the unit nor a file that it includes has.
func Undeclared(pos diag.Span, kind, label string) diag.Diagnostic {
	return diag.Diagnostic{
		Pos:     pos,
		Message: fmt.Sprintf("the unit has no %s %q", kind, label),
		Hint:    "correct the name, or add that block",
	}
}

// WrongValue is for a setting whose value Terragrunt cannot use. wanted is worded to follow "must be".
func WrongValue(pos diag.Span, name, wanted string) diag.Diagnostic {
	return diag.Diagnostic{Pos: pos, Message: name + " must be " + wanted}
}
