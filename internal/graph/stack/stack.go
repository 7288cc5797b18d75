// Package stack builds the graph of a Terraform Stack.
//
// A Stack's lock holds the providers that its own required_providers names. Each component's module is a root in all else.
package stack

import (
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/graph"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/lang/tfstack"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// assembly is one Stack while its graph is built.
type assembly struct {
	*graph.Builder
	tree *workspace.Tree

	components map[string]*graph.Module // by folder
	stacks     map[string]*graph.Module // by folder; nil while a stack's calls are being followed
	configs    map[*graph.Module]*tfstack.Config
	unsure     bool // an embedded stack was not seen, and it may require providers
}

// Graph follows the components and the embedded stacks of a configuration. The first module stands for that configuration.
func Graph(loader *graph.Loader, c *tfstack.Config, opts graph.Options) *graph.Graph {
	opts.Pipeline, opts.Getenv = graph.Pipeline{}, nil // HCP Terraform runs it, and gives it none of this machine's settings
	a := &assembly{
		Builder: loader.NewBuilder(c.Dir, opts), tree: loader.Tree(),
		components: map[string]*graph.Module{}, stacks: map[string]*graph.Module{}, configs: map[*graph.Module]*tfstack.Config{},
	}
	a.Graph.Order(a.addStack(c))
	a.Graph.Empty = false // that is about the last component
	a.settleProviders()
	if !a.unsure {
		a.Graph.Gaps = slices.DeleteFunc(a.Graph.Gaps, func(g graph.Gap) bool {
			return g.Kind == diag.NotInstalled || g.Kind == diag.NotEvaluated // no module can add to what the lock must hold
		})
	}
	return a.Graph
}

func (a *assembly) addStack(c *tfstack.Config) *graph.Module {
	m := &graph.Module{Dir: c.Dir}
	a.stacks[c.Dir], a.configs[m] = nil, c
	for _, fault := range c.Faults {
		a.Graph.AddFault(m, fault)
	}
	for _, gap := range c.Gaps {
		a.Graph.AddGap(m, gap)
	}
	for _, block := range c.Calls {
		a.follow(m, block)
	}
	a.stacks[c.Dir] = m
	return m
}

func (a *assembly) follow(from *graph.Module, block tfstack.Call) {
	target := tfdir.Resolve(block.Call, a.Release, tfdir.ConstantOnly)
	switch {
	case target.Fault != nil && block.IsRemoteStack(): // a registry's address for a stack is no module source
		a.missStack(from, block)
		return
	case target.Fault != nil:
		a.Graph.AddFault(from, *target.Fault)
		return
	}
	call := &graph.Call{Written: &target.Written, Caller: from}
	from.Calls = append(from.Calls, call)
	if block.IsRemoteStack() {
		a.missStack(from, block)
		return
	}
	switch at, found := a.find(call); {
	case !found:
		a.unsure = a.unsure || block.Embedded
	case block.Embedded:
		call.Target = a.embed(call, at)
	default:
		call.Target = a.component(at)
	}
}

// missStack notes a remote stack. It is not downloaded, since a registry serves stacks by a protocol of their own.
func (a *assembly) missStack(from *graph.Module, block tfstack.Call) {
	a.unsure = true
	a.Graph.AddGap(from, diag.Gap{
		Kind: diag.NotInstalled, Pos: block.Source.Pos,
		Reason: block.Address + " is a remote stack, which may require providers", Hint: "run terraform stacks validate in CI",
	})
}

// find returns the folder that a call leads to. Where it reports false, it has put the reason in the graph.
func (a *assembly) find(call *graph.Call) (at graph.Place, found bool) {
	if call.Source.Kind == source.Local {
		at = graph.Place{Dir: path.Join(call.Caller.Dir, call.Source.Actual().Address)}
	} else if at, found = a.Obtain(call, graph.Place{}); !found {
		return at, false
	}
	at.Dir, found = a.Reach(call, at.Dir)
	return at, found
}

func (a *assembly) embed(call *graph.Call, at graph.Place) *graph.Module {
	switch m, visited := a.stacks[at.Dir]; {
	case m != nil:
		return m
	case visited && call.Name == "removed": // Terraform does not follow every such block, so this need be no cycle
	case visited:
		a.Graph.Refuse(call, diag.Cycle, fmt.Sprintf("%s embeds %s, which leads back to this block", call.Name, call.Source), "remove one block of the cycle")
	default:
		if c := tfstack.Read(a.tree, at.Dir); c != nil {
			return a.addStack(c)
		}
	}
	return nil
}

func (a *assembly) component(at graph.Place) *graph.Module {
	if a.components[at.Dir] == nil {
		root := a.InPlace(at)
		root.Layout, root.Component = codeOnly{root.Layout}, true
		a.components[at.Dir] = a.Explore(root)[0]
	}
	return a.components[at.Dir]
}

// codeOnly hides the tests and the variable files of a component, which a Stack does not read.
type codeOnly struct{ graph.Layout }

func (l codeOnly) List(dir string, kind filename.Kind) []tffile.Ref {
	if kind != filename.Config {
		return nil
	}
	return l.Layout.List(dir, kind)
}
