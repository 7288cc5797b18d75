package modules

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
	if len(f.Imports) > 0 && refusesImportsInChildren(w.release, w.inTests) {
		w.graph.addFault(child.module, diag.Diagnostic{
			Pos:     f.Imports[0].Pos,
			Message: "an import block is in a module that is called",
			Hint:    "move it to the root module",
		})
	}
	if e.scope == nil || f.Broken {
		return // a test gives its module providers in another way
	}
	if child.configures {
		e.from.configures = true
		w.graph.addAll(e.Caller, forbiddenArguments(e.block, w.release), nil)
	}
	if !e.block.Recorded && !e.block.PassesUnknown {
		w.graph.addAll(e.Caller, mismatchedProviders(e.block, e.from.folder, f), nil)
		w.graph.addAll(e.Caller, missingAliases(e.block, f), nil)
		w.graph.addAll(e.Caller, unwantedProviders(e.block, f), nil)
	}
	if !f.Complete() || !e.from.folder.Complete() {
		return
	}
	if pkg := child.module.Package; w.opts.KeepCallSites || pkg != nil && pkg.From == Downloaded {
		e.site = &callSite{loader: w.loader, block: e.block, caller: e.from.folder, module: f, private: w.opts.Private}
	}
	if w.release.In(feature.CheckedInputs) && !w.inTests {
		w.graph.addAll(e.Caller, inputFaults(e.block, f), nil)
	}
}

// refusesImportsInChildren reports whether init refuses an import block in a module that a call or a test leads to.
func refusesImportsInChildren(release feature.Release, inTests bool) bool {
	return !release.Has(feature.ImportsInChildren) && (inTests || !release.In(feature.UncheckedImports))
}

// forbiddenArguments returns a fault for each of count, for_each, depends_on and enabled in a call whose
// module configures a provider.
func forbiddenArguments(call *tffile.Call, release feature.Release) (faults []diag.Diagnostic) {
	for _, meta := range []string{"count", "for_each", "depends_on", "enabled"} {
		argument := call.Arguments[meta]
		if meta == "enabled" {
			argument = call.Enabled
			if release.In(feature.UncheckedEnabled) {
				continue
			}
		}
		if argument != nil && (meta != "depends_on" || !argument.IsEmptyList()) {
			faults = append(faults, diag.Diagnostic{
				Pos:     argument.Pos,
				Message: fmt.Sprintf("%s has %s, and leads to a module that configures a provider", call.Address, meta),
				Hint:    "move that provider block to the root module",
			})
		}
	}
	return faults
}

// mismatchedProviders returns a fault for each passed provider whose name means another provider in the child.
func mismatchedProviders(call *tffile.Call, parent, child *tfdir.Folder) (faults []diag.Diagnostic) {
	for _, passed := range call.Providers {
		theirs, ours := child.ProviderOf(passed.InChild), parent.ProviderOf(passed.InParent)
		if none := (lockfile.Address{}); theirs == ours || theirs == none || ours == none {
			continue
		}
		if _, declared := parent.Entries.Get(passed.InChild); declared && parent.ProviderOf(passed.InChild) == theirs {
			continue // the engines look the child's name up in the parent too, and are content if that fits
		}
		name, _, _ := strings.Cut(passed.InChild, ".")
		engine := parent.Release.Engine
		faults = append(faults, diag.Diagnostic{
			Pos: passed.Pos,
			Message: fmt.Sprintf("%s passes %s as %s, which in that module means %s",
				call.Address, ours.Short(engine), passed.InChild, theirs.Short(engine)),
			Hint: fmt.Sprintf("give %s the same source in the required_providers of both modules", name),
		})
	}
	return faults
}

// missingAliases returns a fault for each of a module's configuration_aliases that a call does not pass.
func missingAliases(call *tffile.Call, child *tfdir.Folder) (faults []diag.Diagnostic) {
	const format = "%s does not pass the provider %s, which that module requires"
	for _, entry := range child.Entries.Items {
		for _, alias := range entry.Aliases {
			passesIt := func(p tffile.PassedProvider) bool { return p.InChild == alias }
			if child.ConfiguresProvider(alias) || slices.ContainsFunc(call.Providers, passesIt) {
				continue
			}
			faults = append(faults, diag.Diagnostic{
				Pos:     call.Pos,
				Message: fmt.Sprintf(format, call.Address, alias),
				Hint:    fmt.Sprintf("add %s = ... to the call's providers", alias),
			})
		}
	}
	return faults
}

// unwantedProviders returns a fault for each provider that a call passes and its module does not take.
func unwantedProviders(call *tffile.Call, child *tfdir.Folder) (faults []diag.Diagnostic) {
	for _, passed := range call.Providers {
		refuse := func(why, hint string) {
			message := fmt.Sprintf("%s passes the provider %s, which that module %s", call.Address, passed.InChild, why)
			faults = append(faults, diag.Diagnostic{Pos: passed.Pos, Message: message, Hint: hint})
		}
		switch {
		case !child.Release.In(feature.Listed):
		case child.ConfiguresProvider(passed.InChild):
			refuse("configures itself", "remove this entry, or that module's provider block")
		case child.Release.In(feature.CheckedAliases) && child.Complete() && isUnknownAlias(child, passed.InChild):
			refuse("does not declare", "remove this entry, or add it to that module's configuration_aliases")
		}
	}
	return faults
}

// isUnknownAlias reports whether passing NAME.ALIAS is an error because the module does not declare that alias.
// For a provider in the hashicorp namespace, the engines only warn.
func isUnknownAlias(f *tfdir.Folder, reference string) bool {
	name, _, aliased := strings.Cut(reference, ".")
	entry, declared := f.Entries.Get(name)
	_, proxy := f.Providers.Get("provider." + reference)
	if !aliased || !declared || proxy || slices.Contains(entry.Aliases, reference) {
		return false
	}
	namespace := f.ProviderOf(name).Namespace
	return namespace != "" && namespace != "hashicorp"
}
