package view

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Tree is the call graph of each root and library.
type Tree struct {
	Graphs []Graph `json:"graphs"`
}

// Graph is the call graph of one root or library.
// It lists each module once, since the paths through a graph can be far too many to print.
type Graph struct {
	Path    string       `json:"path"`
	Library bool         `json:"library"`
	Modules []Module     `json:"modules"` // the root first
	Gaps    []report.Gap `json:"gaps"`

	unread string // why the configuration was not read, or ""
}

// Module is a node of a call graph.
type Module struct {
	Path            string        `json:"path"`
	RequiredVersion []string      `json:"required_version"`
	Providers       []Requirement `json:"providers"`
	Calls           []Call        `json:"calls"`
	HasErrors       bool          `json:"faulty"`

	needs []string // the requirements on the engine and on providers, as the tree shows them
}

// Requirement is a module's need for a provider.
type Requirement struct {
	Address    string `json:"address"`
	Constraint string `json:"constraint"`
}

// Call is an edge of a call graph.
type Call struct {
	Name      string     `json:"name"`
	Source    string     `json:"source"`
	Version   string     `json:"version"`
	Pin       source.Pin `json:"pin"`
	Tag       string     `json:"tag,omitempty"` // as in [Version]
	Installed string     `json:"installed"`     // the version, for a registry module
	// An index into the graph's modules; absent if the called module was not seen.
	Module *int `json:"module,omitempty"`

	// The version in Installed was downloaded in this run or read from the module lock, and init has not installed it.
	notInstalled bool
}

// TreeOf returns the call graphs of some roots.
func TreeOf(roots []*facts.Root) *Tree {
	t := new(Tree)
	for _, r := range roots {
		g := Graph{Path: r.Path(), Library: r.Library, Gaps: r.Gaps()}
		if r.Unread != nil {
			g.unread = r.Unread.Reason
		}
		index := map[*modules.Module]*int{}
		for i, m := range r.Graph.Modules {
			index[m] = &i
		}
		for _, m := range r.Graph.Modules {
			g.Modules = append(g.Modules, moduleNode(r, m, index))
		}
		t.Graphs = append(t.Graphs, g)
	}
	return t
}

// moduleNode returns a module's requirements and calls. index gives the position of each module in the graph's list.
func moduleNode(r *facts.Root, m *modules.Module, index map[*modules.Module]*int) Module {
	n := Module{
		Path:      strings.TrimSuffix(r.Site(m, diag.Start(m.Dir)).At.File, "/."),
		HasErrors: slices.ContainsFunc(r.Graph.Faults, func(f modules.Fault) bool { return f.Module == m }),
	}
	for _, c := range m.RequiredVersion {
		n.RequiredVersion = append(n.RequiredVersion, c.Text)
		n.needs = append(n.needs, string(r.Engine.Name)+" "+c.Text)
	}
	for _, need := range m.Providers {
		n.Providers = append(n.Providers, Requirement{need.Provider.String(), need.Version.Text})
		n.needs = append(n.needs, strings.TrimSpace(need.Provider.Short(r.Engine.Name)+" "+need.Version.Text))
	}
	for _, c := range m.Calls {
		call := Call{Name: c.Name, Source: c.Source.String(), Version: c.Version.Text, Module: index[c.Target]}
		call.Pin, _ = c.Pin()
		_, call.Tag = c.Commit()
		if c.Source.Kind.HasVersions() && c.Target != nil {
			call.Installed = c.Target.Package.Version
			call.notInstalled = c.Target.Package.From != modules.Installed
		}
		n.Calls = append(n.Calls, call)
	}
	return n
}
