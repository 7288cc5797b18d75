package modules

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Graph is everything that one root module brings in.
type Graph struct {
	Modules []*Module // the root, then the others by their distance from it
	Faults  []Fault   // what the engine would refuse
	Gaps    []Gap     // what could not be seen
	Empty   bool      // the root has no file that this engine reads, so init does nothing

	SourceLock   SourceLock // zero unless the root is a Terragrunt unit
	ReadsPrivate bool       // a variable that init evaluates has a private value: see [Options.Private]

	overlay   *overlay             // nil unless the root is laid over a new download
	runKeys   map[*Call]installKey // of the calls that tests make
	installed *manifest            // nil unless the graph is to be installed
	engine    lockfile.Engine      // set with installed
}

// SourceLock says which .terraform.lock.hcl a Terragrunt unit gets from the module that its source names.
type SourceLock struct {
	Name   string   // of a lock file in the downloaded module, or ""
	Pos    Position // of the line that brings that module in
	Unsure bool     // a part that was not seen may bring a lock file
}

// Whole reports whether the graph has no faults and no gaps, so that every requirement was seen.
func (g *Graph) Whole() bool { return len(g.Faults) == 0 && len(g.Gaps) == 0 }

// addFault notes that the engine refuses a module.
func (g *Graph) addFault(m *Module, fault diag.Diagnostic) {
	g.Faults = append(g.Faults, Fault{fault, m})
}

// AddGap notes that a part of a module could not be seen.
func (g *Graph) AddGap(m *Module, gap diag.Gap) { g.Gaps = append(g.Gaps, Gap{gap, m}) }

// refuse adds a fault at a call.
func (g *Graph) refuse(call *Call, kind diag.Kind, message, hint string) {
	g.addFault(call.Caller, diag.Diagnostic{Kind: kind, Pos: call.Pos, Message: message, Hint: hint})
}

// addCallGap notes that the module which a call leads to could not be seen.
func (g *Graph) addCallGap(call *Call, kind diag.GapKind, reason, hint string) {
	gap := diag.Gap{Kind: kind, Pos: call.Pos, Reason: reason, Hint: hint}
	if cause, isAboutCall := strings.CutPrefix(reason, call.Label()); isAboutCall {
		gap.Cause = cause
	}
	g.AddGap(call.Caller, gap)
}

// addAll adds faults and gaps of one module.
func (g *Graph) addAll(m *Module, faults []diag.Diagnostic, gaps []diag.Gap) {
	for _, fault := range faults {
		g.addFault(m, fault)
	}
	for _, gap := range gaps {
		g.AddGap(m, gap)
	}
}

// order fills in Modules breadth first from the root, which gives each module a shortest path.
func (g *Graph) order(root *Module) {
	g.Modules = []*Module{root}
	for i := 0; i < len(g.Modules); i++ {
		for _, call := range g.Modules[i].Calls {
			if m := call.Target; m != nil && m != root && m.Via == nil {
				m.Via = call
				g.Modules = append(g.Modules, m)
			}
		}
	}
}
