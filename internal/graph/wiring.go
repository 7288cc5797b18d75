package graph

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/lockfile"
)

// connect points a call at its module, and reports what init refuses only once it has both of them.
func (w *walk) connect(e edge, child *visit) {
	e.Target = child.module
	f := child.folder
	if len(f.Imports) > 0 && (w.inTests || !w.Release.Has(feature.ImportsInChildren)) {
		w.Graph.AddFault(child.module, diag.Fault{Pos: f.Imports[0].Pos, Message: "an import block is in a module that is called", Hint: "move it to the root module"})
	}
	if e.scope == nil || f.Broken {
		return // a test gives its module providers in another way
	}
	if child.configures {
		e.from.configures = true
		w.Graph.adopt(e.Caller, forbiddenArguments(e.block), nil)
	}
	if !e.block.Recorded && !e.block.PassesUnknown {
		w.Graph.adopt(e.Caller, slices.Concat(mismatchedProviders(e.block, e.from.folder, f), missingAliases(e.block, f)), nil)
	}
}

// forbiddenArguments checks a call that leads to a module with a provider configuration of its own.
func forbiddenArguments(call *tffile.Call) (faults []diag.Fault) {
	for _, meta := range []string{"count", "for_each", "depends_on"} {
		if argument := call.Arguments[meta]; argument != nil {
			faults = append(faults, diag.Fault{
				Pos: argument.Pos, Message: fmt.Sprintf("%s has %s, and leads to a module that configures a provider", call.Address, meta),
				Hint: "move that provider block to the root module",
			})
		}
	}
	return faults
}

func mismatchedProviders(call *tffile.Call, parent, child *tfdir.Folder) (faults []diag.Fault) {
	for _, passed := range call.Providers {
		theirs, ours := child.ProviderOf(passed.InChild), parent.ProviderOf(passed.InParent)
		if none := (lockfile.Address{}); theirs == ours || theirs == none || ours == none {
			continue
		}
		name, _, _ := strings.Cut(passed.InChild, ".")
		engine := parent.Release.Engine
		faults = append(faults, diag.Fault{
			Pos:     passed.Pos,
			Message: fmt.Sprintf("%s passes %s as %s, which in that module means %s", call.Address, ours.Short(engine), passed.InChild, theirs.Short(engine)),
			Hint:    fmt.Sprintf("give %s the same source in the required_providers of both modules", name),
		})
	}
	return faults
}

func missingAliases(call *tffile.Call, child *tfdir.Folder) (faults []diag.Fault) {
	for _, entry := range child.Entries.Items {
		for _, alias := range entry.Aliases {
			_, own := child.Providers.Get("provider." + alias)
			if !own && !slices.ContainsFunc(call.Providers, func(p tffile.PassedProvider) bool { return p.InChild == alias }) {
				faults = append(faults, diag.Fault{
					Pos: call.Pos, Message: fmt.Sprintf("%s does not pass the provider %s, which that module requires", call.Address, alias),
					Hint: fmt.Sprintf("add %s = ... to the call's providers", alias),
				})
			}
		}
	}
	return faults
}
