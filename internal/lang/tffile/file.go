// Package tffile reads what one Terraform or OpenTofu file says about dependencies.
//
// The result is the same for every engine and release. Constructs that only some of them accept are listed in
// [File.Uses] and [File.ReleaseFaults].
package tffile

import (
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
)

// File is what one file says about dependencies. No syntax tree is kept.
type File struct {
	Broken bool // the file could not be read or parsed, so only its faults and its gap can be relied on
	Absent bool // the file is a link that leads nowhere
	Faults []diag.Diagnostic
	Gap    *diag.Gap

	HasDots bool // its text has two dots in a row, as any path to a folder above does

	Uses          []Use
	ReleaseFaults []shape.Diagnostic // the faults that only some releases find

	RequiredVersion []Constraint
	VersionFaults   []diag.Diagnostic // of required_version, which not every release reads
	CompatibleWith  []Constraint      // from OpenTofu's language block
	Requirements    []RequiredProviders
	Backends        []diag.Span
	BackendType     Declaration // the label of the last backend block
	Providers       []Provider
	Resources       Resources
	Imports         []Import
	Calls           []Call
	Runs            []Run
	Variables       []Variable
	Values          []NamedValue // locals, or the content of a variable file
	Outputs         []Declaration
	// Whatever else a module may declare only once, and an override file need not have declared.
	Others []Declaration
}

// Use is a construct that only some releases accept.
type Use = shape.Use

// Constraint is a version constraint as written. Its text is empty where there is none.
type Constraint struct {
	Text string
	Pos  diag.Span
}

// Declaration is what makes a block unique in its module.
type Declaration struct {
	Address string // as the language refers to the block: module.net, var.region
	Pos     diag.Span
}

// Declared lets generic code reach the declaration of any block that embeds one.
func (d Declaration) Declared() Declaration { return d }

// RequiredProviders is a required_providers block.
type RequiredProviders struct {
	Pos     diag.Span
	Entries []ProviderEntry
}

// ProviderEntry is an entry of required_providers. Its address is the provider's local name.
type ProviderEntry struct {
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
	MockDir *Expression // the source of a mock_provider, or nil
	ForEach *Expression
	Empty   bool // the block holds at most an alias, which is the old way for a module to ask its caller for a provider
}

// Import is an import block.
type Import struct {
	Pos             diag.Span
	Target          string // TYPE.NAME
	InChild         bool   // the target lies in a module that is called
	Keyed           bool   // the target is one instance of a resource
	Provider, Alias string
}

// Call is a module block, or the module block of a test's run.
type Call struct {
	Declaration
	Name            string
	Source, Version *Expression
	Arguments       map[string]*Expression // all but source and version
	// The arguments from before any override file was merged, or nil if none has touched the call.
	Overridden    map[string]*Expression
	RunVariables  map[string]*Expression // from the variables block of a test's run
	Enabled       *Expression            // from OpenTofu's lifecycle block
	Providers     []PassedProvider
	PassesUnknown bool // the call has a providers argument that cannot be made out
	Recorded      bool // the call comes from the module lock, which holds no arguments
}

// Inputs returns the names of the arguments that are for the module's variables, in order.
func (c *Call) Inputs() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.Arguments)), shape.IsMetaArgument)
}

// Run is a run block of a test file.
type Run struct {
	Declaration
	Call          int // the index in [File.Calls] of its module block, or -1 if it runs the root
	Providers     []PassedProvider
	PassesUnknown bool // the run has a providers argument that cannot be made out
}

// PassedProvider is an entry of a call's providers argument. Each side is NAME or NAME.ALIAS.
type PassedProvider struct {
	Pos               diag.Span
	InChild, InParent string
	Keyed             bool // the parent's side picks one instance of the provider
}

// Variable is a variable block. An argument that it lacks is nil.
type Variable struct {
	Declaration
	Default, Type                         *Expression
	Const, Sensitive, Ephemeral, Nullable *Expression
	Conditions                            []*Expression // of its validation blocks
}

// Name returns the name by which a call gives the variable a value.
func (v *Variable) Name() string { return strings.TrimPrefix(v.Address, "var.") }

// Required reports whether every call must give the variable a value.
func (v *Variable) Required() bool { return v.Default == nil }

// NamedValue is a local value, or a line of a variable file.
type NamedValue struct {
	Declaration
	Value *Expression
}
