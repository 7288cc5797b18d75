package modules

import (
	"go/token"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/graph"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Graph is everything that one root module brings in.
type Graph struct {
	Modules []*Module // the root, then the others by their distance from it
	Faults  []Fault
	Gaps    []Gap
	Empty   bool // the root has no file that this engine reads, so init does nothing

	built *graph.Graph // what a loader made this from
}

// Whole reports whether every requirement was seen.
func (g *Graph) Whole() bool { return len(g.Faults) == 0 && len(g.Gaps) == 0 }

// Module is a folder of configuration as one root uses it.
// A folder appears more than once only where its callers make it call different things.
type Module struct {
	Dir             string
	Via             *Call    // the last call on a shortest path from the root; nil for the root
	Package         *Package // nil unless it was downloaded
	Providers       []Requirement
	RequiredVersion []Constraint
	Calls           []*Call
}

// Path returns a shortest chain of calls from the root, such as module.platform.module.eks.
func (m *Module) Path() string {
	var names []string
	for ; m.Via != nil; m = m.Via.Caller {
		names = append(names, m.Via.Name)
	}
	slices.Reverse(names)
	return strings.Join(names, ".")
}

// Package is a downloaded module, with the folders below it.
type Package struct {
	Name    string // SOURCE@VERSION
	Version string // in a registry; otherwise empty
	Commit  string // in git, unless it was read from where init put it
	Hash    string // of its content; for what init has installed, only if there is a record to compare it with
	Dir     string
	Grown   bool // what is installed has more files than its record, and the same configuration
}

// Constraint is a valid version constraint as written. Its text is empty where there is none.
type Constraint struct {
	Text string
	Pos  token.Position
}

// Requirement is a need for a provider.
type Requirement struct {
	Provider lockfile.Address
	Origin   Origin
	Version  Constraint // without a text, its position is that of the need itself
}

// Origin says how a requirement got its address.
type Origin int

// The origins.
const (
	Declared = Origin(tfdir.Declared) // a source in required_providers
	Implied  = Origin(tfdir.Implied)  // a bare name, which means hashicorp/NAME
	InState  = Origin(tfdir.InState)  // the local state file
)

// Call is a module block, or a test's run block.
type Call struct {
	Name    string // module.NAME or run.NAME
	Caller  *Module
	Pos     token.Position // of the source
	Source  Source         // zero if it is invalid or could not be worked out
	Version Constraint
	Target  *Module // nil if it could not be seen

	// Outdated says what is installed for this call, where init would replace that.
	Outdated string
	// Locked is what the module lock has for this call, or nil. It has no Dir.
	Locked *Package
}

// Fault is a reason why the engine refuses the configuration.
type Fault struct {
	Kind    FaultKind
	Module  *Module
	Pos     token.Position
	Message string
	Hint    string // how to mend it, where more can be said than the message does
	TooNew  bool   // a later release of the engine accepts it
}

// FaultKind sorts faults by what has to be mended.
type FaultKind int

// The kinds of fault.
const (
	InvalidConfig     = FaultKind(diag.InvalidConfig)
	InvalidConstraint = FaultKind(diag.InvalidConstraint)
	InvalidSource     = FaultKind(diag.InvalidSource)
	NonConstant       = FaultKind(diag.NonConstant)
	NotFound          = FaultKind(diag.NotFound)
	Cycle             = FaultKind(diag.Cycle)
	Unavailable       = FaultKind(diag.Unavailable)   // a registry or a repository does not have what is called
	WrongChecksum     = FaultKind(diag.WrongChecksum) // an archive is not the one that its source names
)

// Gap is a part of the configuration that could not be seen.
type Gap struct {
	Kind   GapKind
	Module *Module
	Pos    token.Position
	Reason string
	Hint   string // how to close it, where init does not

	BeyondLimit bool // it is at hand, and more than lockaudit takes on
}

// GapKind sorts gaps by what would close them.
type GapKind int

// The kinds of gap.
const (
	NotInstalled = GapKind(diag.NotInstalled) // a remote module
	NotEvaluated = GapKind(diag.NotEvaluated) // a source or version made of values that are not at hand
	NotRead      = GapKind(diag.NotRead)      // a file that is encrypted, or beyond a limit
	NotFetched   = GapKind(diag.NotFetched)   // a remote module whose download failed
	NotAssembled = GapKind(diag.NotAssembled) // a part of a Terragrunt unit
)
