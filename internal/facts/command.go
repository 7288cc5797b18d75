package facts

import (
	"slices"

	"github.com/lockaudit/lockaudit/lockfile"
)

// EngineCommand is the arguments of a run of Terraform or OpenTofu that a remedy names, each quoted for a shell.
type EngineCommand struct {
	args      []string
	stackArgs []string // those that do the same job for a Stack; nil if they are the same
}

// The commands that take no arguments of the caller's.
var (
	Get = EngineCommand{
		args:      []string{"get"},
		stackArgs: []string{"stacks", "init"},
	}
	Init = EngineCommand{
		args:      []string{"init", "-backend=false"},
		stackArgs: []string{"stacks", "init"},
	}
	InitUpgrade = EngineCommand{
		args:      []string{"init", "-backend=false", "-upgrade"},
		stackArgs: []string{"stacks", "init", "-upgrade"},
	}
	initReadOnly = EngineCommand{
		args:      []string{"init", "-lockfile=readonly", "-backend=false"},
		stackArgs: []string{"stacks", "validate"},
	}
	ShowVersion = EngineCommand{args: []string{"version", "-json"}}
)

// ProvidersLock returns the command that records hashes. args are quoted for a shell already.
func ProvidersLock(args ...string) EngineCommand {
	return EngineCommand{
		args:      slices.Concat([]string{"providers", "lock"}, args),
		stackArgs: slices.Concat([]string{"stacks", "providers-lock"}, args),
	}
}

// ReplaceProvider returns the command that moves the resources in the state from one provider to another.
func ReplaceProvider(from, to lockfile.Address) EngineCommand {
	return EngineCommand{args: []string{"state", "replace-provider", from.String(), to.String()}}
}

// InitInCI returns the init that a root's verdict is about.
func (r *Root) InitInCI() EngineCommand {
	if r.PlainInit {
		return Init
	}
	return initReadOnly
}

// Args returns the arguments for an ordinary root.
func (c EngineCommand) Args() []string { return slices.Clone(c.args) }

// Command returns the command line that runs the engine in this root.
func (r *Root) Command(c EngineCommand) string {
	args := c.args
	if r.Kind == Stack && c.stackArgs != nil {
		args = c.stackArgs
	}
	return r.Kind.Command(r.Engine.Name, r.Path(), args...)
}
