package tfdir

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// merger fills in a folder from its files. It holds what is needed only during the merge, which would otherwise be most
// of the folder's memory.
type merger struct {
	folder    *Folder
	resources Table[tffile.Resource]
	names     Table[tffile.Declaration] // of outputs, and of other blocks of which nothing else is needed

	firstRequirements, firstBackend diag.Span
}

// mergers lets one merge reuse the table of resources of another, since that is the only large one.
var mergers = sync.Pool{New: func() any { return new(merger) }}

// Merge fills in a new folder from its files, which must be in name order.
func (f *Folder) Merge(refs []tffile.Ref, read func(tffile.Ref) *tffile.File) {
	refs = tffile.ReadBy(f.Release, refs)
	f.Files = refs
	f.Empty = len(refs) == 0 && len(f.Faults) == 0
	files, resources := make([]*tffile.File, len(refs)), 0
	for i, ref := range refs {
		files[i] = read(ref)
		f.Broken = !f.checkFile(files[i]) || f.Broken
		resources += files[i].Resources.Len()
	}
	if f.Broken {
		return // the broken file may declare or override anything, so the other files alone would mislead
	}
	m := mergers.Get().(*merger)
	m.folder = f
	m.resources.reserve(resources)
	m.merge(refs, files)
	*m = merger{resources: m.resources.emptied()}
	mergers.Put(m)
	f.resolveLiteralCalls()
}

// merge adds the ordinary files and then the override files, and makes the checks that need all of them.
func (m *merger) merge(refs []tffile.Ref, files []*tffile.File) {
	for i, ref := range refs {
		if readsRequiredVersion(m.folder.Release, ref) {
			m.folder.Faults = append(m.folder.Faults, files[i].VersionFaults...)
		}
		if !ref.Override() {
			m.addFile(files[i], ref)
		}
	}
	for i, ref := range refs {
		if ref.Override() {
			m.override(files[i], ref)
		}
	}
	f := m.folder
	f.RequiredVersion = slices.DeleteFunc(f.RequiredVersion, func(c tffile.Constraint) bool {
		return !f.CheckConstraint(c, constraint.Engine)
	})
	m.collectRequirements()
	f.merged = true
	if f.Complete() {
		m.checkImports()
		m.checkProviderKeys()
	}
}

// addFile adds the blocks of a file that is not an override file, with a fault for each that is declared twice.
func (m *merger) addFile(file *tffile.File, ref tffile.Ref) {
	f := m.folder
	f.RequiredVersion = append(f.RequiredVersion, EngineConstraints(f.Release, file, ref)...)
	for _, block := range file.Requirements {
		m.allowOnlyOne(&m.firstRequirements, block.Pos, "required_providers block", "move its entries into the first")
		f.Entries.reserve(len(block.Entries))
		for _, entry := range block.Entries {
			f.Entries.Put(entry)
		}
	}
	for _, pos := range file.Backends {
		m.allowOnlyOne(&m.firstBackend, pos, "backend or cloud block", "keep one of the two")
	}
	f.backendType = cmp.Or(f.backendType, file.BackendType)
	f.Imports = append(f.Imports, file.Imports...)
	f.Providers.declareAll(f, file.Providers)
	for r := range file.Resources.All() {
		m.resources.declare(f, r)
	}
	f.Calls.declareAll(f, file.Calls)
	f.Variables.declareAll(f, file.Variables)
	f.Locals.declareAll(f, file.Values)
	m.names.declareAll(f, file.Outputs)
	m.names.declareAll(f, file.Others)
}

// allowOnlyOne notes the first block of a kind that a module may have only once, and refuses any later one.
func (m *merger) allowOnlyOne(first *diag.Span, pos diag.Span, what, hint string) {
	if !first.IsValid() {
		*first = pos
		return
	}
	m.folder.addRepeat(pos, *first, "a module may have one "+what+", and there is another", hint)
}

// EngineConstraints returns a file's constraints on the engine, as a release reads them.
func EngineConstraints(r feature.Release, file *tffile.File, ref tffile.Ref) []tffile.Constraint {
	switch {
	case !r.Has(feature.LanguageBlocks):
		return file.RequiredVersion
	case readsRequiredVersion(r, ref):
		return slices.Concat(file.RequiredVersion, file.CompatibleWith)
	}
	return file.CompatibleWith
}

// readsRequiredVersion reports whether a release so much as parses required_version in a file.
// An OpenTofu that knows language blocks takes the one in a .tf file to be about Terraform.
func readsRequiredVersion(r feature.Release, ref tffile.Ref) bool {
	return ref.Tofu || !r.Has(feature.LanguageBlocks)
}

// addRepeat adds the fault of something at pos that repeats an earlier one, whose place ends the message.
func (f *Folder) addRepeat(pos, first diag.Span, message, hint string) {
	withPlace := fmt.Sprintf("%s in %s on line %d", message, path.Base(first.Filename), first.Line)
	f.Faults = append(f.Faults, diag.Diagnostic{Pos: pos, Message: withPlace, Hint: hint, Key: message})
}
