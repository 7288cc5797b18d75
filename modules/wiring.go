package modules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/lockfile"
)

// checkWiring reports what init refuses only once it has both a call and the module that it leads to.
func (w *walk) checkWiring(e edge, child *visit) {
	if imports := child.folder.imports; len(imports) > 0 && (w.inTests || !w.release.has(importsInChildren)) {
		w.fault(child.module, Fault{Pos: imports[0].pos, Message: "an import block is in a module that is called", Hint: "move it to the root module"})
	}
	if e.scope == nil || child.folder.broken {
		return // a test gives its module providers in another way
	}
	e.from.configures = e.from.configures || child.configures
	for _, meta := range []string{"count", "for_each", "depends_on"} {
		if argument := e.block.arguments[meta]; argument != nil && child.configures {
			w.fault(e.from.module, Fault{
				Pos: argument.pos, Message: fmt.Sprintf("%s has %s, and leads to a module that configures a provider", e.call.Name, meta),
				Hint: "move that provider block to the root module",
			})
		}
	}
	if !e.block.recorded && !e.block.passesUnknown {
		w.checkPassedTypes(e, child.folder)
		w.checkAliases(e, child.folder)
	}
}

func (w *walk) checkPassedTypes(e edge, child *folder) {
	for _, passed := range e.block.providers {
		theirs, ours := child.providerOf(passed.inChild), e.from.folder.providerOf(passed.inParent)
		if none := (lockfile.Address{}); theirs == ours || theirs == none || ours == none {
			continue
		}
		name, _, _ := strings.Cut(passed.inChild, ".")
		w.fault(e.from.module, Fault{
			Pos: passed.pos,
			Message: fmt.Sprintf("%s passes %s as %s, which in that module means %s",
				e.call.Name, ours.Short(w.release.engine), passed.inChild, theirs.Short(w.release.engine)),
			Hint: fmt.Sprintf("give %s the same source in the required_providers of both modules", name),
		})
	}
}

func (f *folder) configures() bool {
	return slices.ContainsFunc(f.providers.items, func(p providerBlock) bool { return !p.empty })
}

// providerOf resolves NAME or NAME.ALIAS. It gives the zero address for a name that has a fault.
func (f *folder) providerOf(reference string) lockfile.Address {
	name, _, _ := strings.Cut(reference, ".")
	provider, _, _ := f.provider(name)
	return provider
}

func (w *walk) checkAliases(e edge, child *folder) {
	for _, entry := range child.entries.items {
		for _, alias := range entry.aliases {
			_, own := child.providers.get("provider." + alias)
			if !own && !slices.ContainsFunc(e.block.providers, func(p passedProvider) bool { return p.inChild == alias }) {
				w.fault(e.from.module, Fault{
					Pos: e.block.pos, Message: fmt.Sprintf("%s does not pass the provider %s, which that module requires", e.call.Name, alias),
					Hint: fmt.Sprintf("add %s = ... to the call's providers", alias),
				})
			}
		}
	}
}
