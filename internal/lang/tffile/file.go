// Package tffile reads what one Terraform or OpenTofu file says about dependencies.
//
// The result is the same for every engine and release. Constructs that only some of them accept are listed in [File.Uses].
package tffile

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// File is the facts of one file. No syntax tree is kept.
type File struct {
	Broken bool // the file could not be read or parsed, so only its faults and its gap can be relied on
	Absent bool // the file is a link that leads nowhere
	Faults []diag.Fault
	Gap    *diag.Gap
	Uses   []Use

	RequiredVersion []Constraint
	CompatibleWith  []Constraint // from OpenTofu's language block
	Requirements    []Requirements
	Backends        []syntax.Span
	Providers       []Provider
	Resources       []Resource
	Imports         []Import
	Calls           []Call
	Variables       []Variable
	Values          []NamedValue // locals, or the content of a variable file
	Runs            []Declaration
}

// Use is a construct that only some releases accept.
type Use struct {
	Feature feature.Since
	What    string
	Pos     syntax.Span
}

// Constraint is a version constraint as written. Its text is empty where there is none.
type Constraint struct {
	Text string
	Pos  syntax.Span
}

// Declaration is what makes a block unique in its module.
type Declaration struct {
	Address string // as the language refers to the block: module.net, var.region
	Pos     syntax.Span
}

// Declared lets generic code reach the declaration of any block that embeds one.
func (d Declaration) Declared() Declaration { return d }

// Requirements is a required_providers block.
type Requirements struct {
	Pos     syntax.Span
	Entries []Requirement
}

// Requirement is an entry of required_providers. Its address is the provider's local name.
type Requirement struct {
	Declaration
	Source   string
	Version  Constraint
	Aliases  []string // NAME.ALIAS, each of which a caller must pass
	Unusable bool     // the entry has a fault, so it is not known which provider it means
}

// Provider is a provider or mock_provider block.
type Provider struct {
	Declaration
	Name    string
	Version Constraint
	Aliased bool
	Mock    bool
	Empty   bool // the block holds at most an alias, which is the old way for a module to ask its caller for a provider
}

// Resource is a resource, data, ephemeral or action block.
type Resource struct {
	Declaration
	Type     string
	Provider string // the local name in its provider argument, if it has one
}

// Import is an import block.
type Import struct {
	Pos      syntax.Span
	Target   string // TYPE.NAME
	InChild  bool   // the target lies in a module that is called
	Provider string
}

// Call is a module block, or the module block of a test's run.
type Call struct {
	Declaration
	Name            string
	Source, Version *Expression
	Arguments       map[string]*Expression
	Providers       []PassedProvider
	PassesUnknown   bool // the call has a providers argument that cannot be made out
	Recorded        bool // the call comes from the module lock, which holds no arguments
}

// PassedProvider is an entry of a call's providers argument. Each side is NAME or NAME.ALIAS.
type PassedProvider struct {
	Pos               syntax.Span
	InChild, InParent string
}

// Variable is a variable block. An argument that it lacks is nil.
type Variable struct {
	Declaration
	Default, Type                         *Expression
	Const, Sensitive, Ephemeral, Nullable *Expression
}

// NamedValue is a local value, or a line of a variable file.
type NamedValue struct {
	Declaration
	Value *Expression
}
