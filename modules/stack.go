package modules

import (
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// stackBuilder is one Stack while its graph is built.
type stackBuilder struct {
	*builder

	components  map[string]*Module // by folder
	stacks      map[string]*Module // by folder; nil while a stack's calls are being followed
	configs     map[*Module]*Stack // for the modules that stand for a stack
	missedStack bool               // an embedded stack was not seen, and it may require providers
}

// StackGraph follows the components and the embedded stacks of a Terraform Stack. The graph's first module
// stands for the Stack itself.
//
// A Stack's lock file holds only the providers that its own required_providers names, so the graph has no others.
// Each component's module is read as a root.
func (l *Loader) StackGraph(s *Stack, opts Options) *Graph {
	opts.Pipeline, opts.Getenv = Pipeline{}, nil // HCP Terraform runs it, and gives it none of this machine's settings
	b := &stackBuilder{
		builder:    l.newBuilder(s.dir, opts),
		components: map[string]*Module{},
		stacks:     map[string]*Module{},
		configs:    map[*Module]*Stack{},
	}
	b.graph.order(b.addStack(s))
	b.graph.Empty = false // the walk of an empty component may have set it
	b.keepLockedProviders()
	if !b.missedStack {
		b.graph.Gaps = slices.DeleteFunc(b.graph.Gaps, func(g Gap) bool {
			// No module can add to what the lock must hold.
			return g.Kind == diag.NotInstalled || g.Kind == diag.NotEvaluated
		})
	}
	return b.graph
}

// addStack returns the module that stands for a stack, after it has followed the stack's calls.
func (b *stackBuilder) addStack(s *Stack) *Module {
	m := &Module{Dir: s.dir}
	b.stacks[s.dir], b.configs[m] = nil, s
	b.graph.addAll(m, s.faults, s.gaps)
	for _, block := range s.calls {
		b.follow(m, block)
	}
	b.stacks[s.dir] = m
	return m
}

// follow adds the call of a component, stack or removed block, and visits what it leads to.
func (b *stackBuilder) follow(from *Module, block stackCall) {
	target := tfdir.Resolve(block.Call, b.release, tfdir.ConstantOnly)
	switch {
	case target.Fault != nil && block.isRemoteStack(): // a registry's address for a stack is no module source
		b.addRemoteStackGap(from, block)
		return
	case target.Fault != nil:
		b.graph.addFault(from, *target.Fault)
		return
	}
	call := &Call{WrittenCall: &target.WrittenCall, Caller: from}
	from.Calls = append(from.Calls, call)
	if block.isRemoteStack() {
		b.addRemoteStackGap(from, block)
		return
	}
	switch at, found := b.find(call); {
	case !found:
		b.missedStack = b.missedStack || block.embedded
	case block.embedded:
		call.Target = b.embed(call, at)
	default:
		call.Target = b.component(at)
	}
}

// addRemoteStackGap notes that an embedded stack is remote. It is not downloaded, since a registry serves
// stacks by a protocol of their own.
func (b *stackBuilder) addRemoteStackGap(from *Module, block stackCall) {
	b.missedStack = true
	b.graph.AddGap(from, diag.Gap{
		Kind:   diag.NotInstalled,
		Pos:    block.Source.Pos,
		Reason: block.Address + " is a remote stack, which may require providers",
		Hint:   "run terraform stacks validate in CI",
	})
}

// find returns the folder that a call leads to. If it reports false, it has added a fault or a gap to the graph.
func (b *stackBuilder) find(call *Call) (at place, found bool) {
	if call.Source.Kind.IsLocal() {
		at.Dir, found = path.Join(call.Caller.Dir, call.Source.Actual().Address), true
	} else {
		at, found = b.obtain(call, place{})
	}
	if found {
		at.Dir, found = b.reach(call, at.Dir)
	}
	return at, found
}

// embed returns the module of an embedded stack. It returns nil for a cycle, and for a folder with no stack.
func (b *stackBuilder) embed(call *Call, at place) *Module {
	switch m, visited := b.stacks[at.Dir]; {
	case m != nil:
		return m
	case visited && call.Name == "removed": // Terraform does not follow every such block, so this need be no cycle
	case visited:
		message := fmt.Sprintf("%s embeds %s, which leads back to this block", call.Name, call.Source)
		b.graph.refuse(call, diag.Cycle, message, "remove one block of the cycle")
	default:
		if s := b.loader.Stack(at.Dir); s != nil {
			return b.addStack(s)
		}
	}
	return nil
}

// component returns the module of a component, which is walked as a root once for each folder.
func (b *stackBuilder) component(at place) *Module {
	if b.components[at.Dir] == nil {
		root := b.rootInPlace(at)
		root.Layout, root.Component = codeOnly{root.Layout}, true
		b.components[at.Dir] = b.explore(root)[0]
	}
	return b.components[at.Dir]
}

// codeOnly hides the tests and the variable files of a component, which a Stack does not read.
type codeOnly struct{ layout }

func (l codeOnly) List(dir string, kind filename.Kind) []tffile.Ref {
	if kind != filename.Config {
		return nil
	}
	return l.layout.List(dir, kind)
}
