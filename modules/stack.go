package modules

import (
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/lang/tfstack"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// stackBuilder is one Stack while its graph is built.
type stackBuilder struct {
	*builder

	components  map[string]*Module // by folder
	stacks      map[string]*Module // by folder; nil while a stack's calls are being followed
	configs     map[*Module]*tfstack.Config
	missedStack bool // an embedded stack was not seen, and it may require providers
}

// StackGraph follows the components and the embedded stacks of a Terraform Stack. The graph's first module
// stands for the Stack itself.
//
// A Stack's lock file holds only the providers that its own required_providers names, so the graph has no others.
// Each component's module is read as a root.
func (l *Loader) StackGraph(c *tfstack.Config, opts Options) *Graph {
	opts.Pipeline, opts.Getenv = Pipeline{}, nil // HCP Terraform runs it, and gives it none of this machine's settings
	a := &stackBuilder{
		builder:    l.newBuilder(c.Dir, opts),
		components: map[string]*Module{},
		stacks:     map[string]*Module{},
		configs:    map[*Module]*tfstack.Config{},
	}
	a.graph.order(a.addStack(c))
	a.graph.Empty = false // the walk of an empty component may have set it
	a.keepLockedProviders()
	if !a.missedStack {
		a.graph.Gaps = slices.DeleteFunc(a.graph.Gaps, func(g Gap) bool {
			// No module can add to what the lock must hold.
			return g.Kind == diag.NotInstalled || g.Kind == diag.NotEvaluated
		})
	}
	return a.graph
}

// addStack returns the module that stands for a stack, after it has followed the stack's calls.
func (a *stackBuilder) addStack(c *tfstack.Config) *Module {
	m := &Module{Dir: c.Dir}
	a.stacks[c.Dir], a.configs[m] = nil, c
	a.graph.addAll(m, c.Faults, c.Gaps)
	for _, block := range c.Calls {
		a.follow(m, block)
	}
	a.stacks[c.Dir] = m
	return m
}

// follow adds the call of a component, stack or removed block, and visits what it leads to.
func (a *stackBuilder) follow(from *Module, block tfstack.Call) {
	target := tfdir.Resolve(block.Call, a.release, tfdir.ConstantOnly)
	switch {
	case target.Fault != nil && block.IsRemoteStack(): // a registry's address for a stack is no module source
		a.addRemoteStackGap(from, block)
		return
	case target.Fault != nil:
		a.graph.addFault(from, *target.Fault)
		return
	}
	call := &Call{Written: &target.Written, Caller: from}
	from.Calls = append(from.Calls, call)
	if block.IsRemoteStack() {
		a.addRemoteStackGap(from, block)
		return
	}
	switch at, found := a.find(call); {
	case !found:
		a.missedStack = a.missedStack || block.Embedded
	case block.Embedded:
		call.Target = a.embed(call, at)
	default:
		call.Target = a.component(at)
	}
}

// addRemoteStackGap notes that an embedded stack is remote. It is not downloaded, since a registry serves
// stacks by a protocol of their own.
func (a *stackBuilder) addRemoteStackGap(from *Module, block tfstack.Call) {
	a.missedStack = true
	a.graph.AddGap(from, diag.Gap{
		Kind:   diag.NotInstalled,
		Pos:    block.Source.Pos,
		Reason: block.Address + " is a remote stack, which may require providers",
		Hint:   "run terraform stacks validate in CI",
	})
}

// find returns the folder that a call leads to. If it reports false, it has added a fault or a gap to the graph.
func (a *stackBuilder) find(call *Call) (at place, found bool) {
	if call.Source.Kind.IsLocal() {
		at.Dir, found = path.Join(call.Caller.Dir, call.Source.Actual().Address), true
	} else {
		at, found = a.obtain(call, place{})
	}
	if found {
		at.Dir, found = a.reach(call, at.Dir)
	}
	return at, found
}

// embed returns the module of an embedded stack. It returns nil for a cycle, and for a folder with no stack.
func (a *stackBuilder) embed(call *Call, at place) *Module {
	switch m, visited := a.stacks[at.Dir]; {
	case m != nil:
		return m
	case visited && call.Name == "removed": // Terraform does not follow every such block, so this need be no cycle
	case visited:
		message := fmt.Sprintf("%s embeds %s, which leads back to this block", call.Name, call.Source)
		a.graph.refuse(call, diag.Cycle, message, "remove one block of the cycle")
	default:
		if c := tfstack.Read(a.tree, at.Dir); c != nil {
			return a.addStack(c)
		}
	}
	return nil
}

// component returns the module of a component, which is walked as a root once for each folder.
func (a *stackBuilder) component(at place) *Module {
	if a.components[at.Dir] == nil {
		root := a.rootInPlace(at)
		root.Layout, root.Component = codeOnly{root.Layout}, true
		a.components[at.Dir] = a.explore(root)[0]
	}
	return a.components[at.Dir]
}

// codeOnly hides the tests and the variable files of a component, which a Stack does not read.
type codeOnly struct{ layout }

func (l codeOnly) List(dir string, kind filename.Kind) []tffile.Ref {
	if kind != filename.Config {
		return nil
	}
	return l.layout.List(dir, kind)
}
