package modules

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Graph is everything that one root module brings in.
type Graph struct {
	Modules []*Module // the root, then the others by their distance from it
	Faults  []Fault
	Gaps    []Gap
	Empty   bool // the root has no file that this engine reads, so init does nothing

	SourceLock   SourceLock
	ReadsPrivate bool // a variable that init evaluates has a private value

	overlay *overlay // nil unless the root is laid over a new download
}

// SourceLock says what lock file a root gets from the module that it is a copy of. It is zero for any other root.
type SourceLock struct {
	Name   string    // of a lock file in the downloaded module, or ""
	Pos    diag.Span // of the line that brings that module in
	Unsure bool      // a part that was not seen may bring a lock file
}

// Whole reports whether every requirement was seen.
func (g *Graph) Whole() bool { return len(g.Faults) == 0 && len(g.Gaps) == 0 }

// addFault notes that the engine refuses a module.
func (g *Graph) addFault(m *Module, fault diag.Diagnostic) {
	g.Faults = append(g.Faults, Fault{fault, m})
}

// AddGap notes that a part of a module could not be seen.
func (g *Graph) AddGap(m *Module, gap diag.Gap) { g.Gaps = append(g.Gaps, Gap{gap, m}) }

// refuse notes that the engine refuses a call.
func (g *Graph) refuse(call *Call, kind diag.Kind, message, hint string) {
	g.addFault(call.Caller, diag.Diagnostic{Kind: kind, Pos: call.Pos, Message: message, Hint: hint})
}

// addCallGap notes that the module which a call leads to could not be seen.
func (g *Graph) addCallGap(call *Call, kind diag.GapKind, reason, hint string) {
	g.AddGap(call.Caller, diag.Gap{Kind: kind, Pos: call.Pos, Reason: reason, Hint: hint})
}

func (g *Graph) addAll(m *Module, faults []diag.Diagnostic, gaps []diag.Gap) {
	for _, fault := range faults {
		g.addFault(m, fault)
	}
	for _, gap := range gaps {
		g.AddGap(m, gap)
	}
}

// order lists the modules breadth first from the root, which gives each its shortest path.
func (g *Graph) order(root *Module) {
	g.Modules = []*Module{root}
	for i := 0; i < len(g.Modules); i++ {
		for _, call := range g.Modules[i].Calls {
			if m := call.Target; m != nil && m != root && m.Via == nil {
				m.Via, g.Modules = call, append(g.Modules, m)
			}
		}
	}
}
