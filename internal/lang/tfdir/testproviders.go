package tfdir

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/lockfile"
)

// testProviders is the provider blocks of one test file.
// Such a file has no required_providers, so the first run that takes a block decides which provider its name means.
type testProviders struct {
	blocks   []tffile.Provider
	bindings map[string]testBinding // by local name
}

// testBinding is the provider that a local name in a test file stands for, with the run that decided it.
type testBinding struct {
	provider lockfile.Address // zero if it depends on something that was not seen
	run      string
}

// CheckTestProviders returns a fault wherever a test file passes the root f a provider block that an earlier run has
// bound to another provider. modules has the module of each of the file's calls, or nil where it was not seen.
// The engines check only the runs of the root.
func (f *Folder) CheckTestProviders(tests *tffile.File, modules []*Folder) (faults []diag.Diagnostic) {
	if !f.Complete() || !f.Release.In(feature.Listed) {
		return nil
	}
	t := testProviders{bindings: map[string]testBinding{}}
	for _, p := range tests.Providers {
		if !p.Mock || f.Release.Has(feature.MockProviders) {
			t.blocks = append(t.blocks, p)
		}
	}
	for _, run := range tests.Runs {
		if run.Call >= 0 {
			t.bind(run, modules[run.Call])
			continue
		}
		t.bind(run, f)
		for _, passed := range t.passedTo(run, f) {
			fault, found := t.mismatch(run, passed, f)
			samePlace := func(other diag.Diagnostic) bool { return other.Pos == fault.Pos }
			if found && !slices.ContainsFunc(faults, samePlace) {
				faults = append(faults, fault)
			}
		}
	}
	return faults
}

// bind decides the provider of each name that a run is the first to use. module is nil if it was not seen.
func (t testProviders) bind(run tffile.Run, module *Folder) {
	seen := module != nil && module.Complete() && !run.PassesUnknown
	take := func(name, as string) {
		switch _, bound := t.bindings[name]; {
		case bound:
		case seen:
			t.bindings[name] = testBinding{module.ProviderOf(as), run.Address}
		default:
			t.bindings[name] = testBinding{}
		}
	}
	for _, passed := range run.Providers {
		name := localName(passed.InParent)
		if slices.ContainsFunc(t.blocks, func(p tffile.Provider) bool { return p.Name == name }) {
			take(name, passed.InChild)
		}
	}
	for _, p := range t.blocks {
		if len(run.Providers) == 0 && (!seen || module.namesProvider(p.Name)) {
			take(p.Name, p.Name)
		}
	}
}

// passedTo returns what a run passes. Without a providers argument, that is each block which the root has a place for.
func (t testProviders) passedTo(run tffile.Run, root *Folder) (passed []tffile.PassedProvider) {
	if len(run.Providers) > 0 || run.PassesUnknown {
		return run.Providers
	}
	for _, p := range t.blocks {
		reference := strings.TrimPrefix(p.Address, "provider.")
		entry, required := root.Entries.Get(p.Name)
		_, configured := root.Providers.Get(p.Address)
		if configured || required && (!p.Aliased || slices.Contains(entry.Aliases, reference)) {
			passed = append(passed, tffile.PassedProvider{Pos: p.Pos, InChild: reference, InParent: reference})
		}
	}
	return passed
}

// mismatch returns a fault if a passed name is bound to another provider than the root expects.
func (t testProviders) mismatch(run tffile.Run, passed tffile.PassedProvider, root *Folder) (diag.Diagnostic, bool) {
	name := localName(passed.InParent)
	ours, theirs := t.bindings[name], root.ProviderOf(passed.InChild)
	if none := (lockfile.Address{}); ours.provider == theirs || ours.provider == none || theirs == none {
		return diag.Diagnostic{}, false
	}
	inRoot, bound := theirs.Short(root.Release.Engine), ours.provider.Short(root.Release.Engine)
	return diag.Diagnostic{
		Pos: passed.Pos,
		Message: fmt.Sprintf("%s gets %s as %s, which in the root means %s, and %s has taken %s for %s",
			run.Address, passed.InParent, passed.InChild, inRoot, ours.run, name, bound),
		Hint: "give each provider a block with a name of its own in the test file, and pass those in providers",
	}, true
}

// namesProvider reports whether the module has an entry or a provider block for a local name.
func (f *Folder) namesProvider(name string) bool {
	_, required := f.Entries.Get(name)
	return required || slices.ContainsFunc(f.Providers.Items, func(p tffile.Provider) bool { return p.Name == name })
}

// localName returns the NAME of NAME or NAME.ALIAS.
func localName(reference string) string {
	name, _, _ := strings.Cut(reference, ".")
	return name
}
