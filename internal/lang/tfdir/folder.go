// Package tfdir merges the files of one folder into a module, as a given release of the engine does.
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
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Folder is a module's files, merged. It is shared between roots, and is never changed once it is made.
type Folder struct {
	Release feature.Release
	Empty   bool // it has no file that this release reads
	Broken  bool // a file could not be parsed, so only the faults and gaps are filled in
	Since   int  // the N of the first release 1.N of this engine that accepts all of its blocks
	Faults  []diag.Diagnostic
	Gaps    []diag.Gap

	// These two are set for a folder of which only some files were seen.
	LacksBlocks bool // a block that is not here may be declared in an unseen file
	LacksNames  bool // a provider name with no entry here may have one in an unseen file

	RequiredVersion []tffile.Constraint
	Requirements    []Requirement
	Targets         map[string]*Target // by address, for the calls that no variable can change

	Entries   Table[tffile.ProviderEntry]
	Providers Table[tffile.Provider]
	Calls     Table[tffile.Call]
	Variables Table[tffile.Variable]
	Locals    Table[tffile.NamedValue]
	Imports   []tffile.Import

	merged      bool // it was made from files, and not from the outline in a module lock
	backendType tffile.Declaration
	resources   Table[tffile.Resource]
	// Of outputs, and of other blocks of which nothing else is needed.
	names                           Table[tffile.Declaration]
	firstRequirements, firstBackend diag.Span
}

// Load reads the module in an ordinary folder.
func Load(files *tffile.Reader, dir string, r feature.Release) *Folder {
	f := &Folder{Release: r}
	if _, err := files.Tree().List(dir); err != nil {
		f.AddFault(diag.Start(dir), "the folder cannot be read: "+err.Error(), "")
	}
	refs := files.List(dir, filename.Config)
	f.Merge(slices.Clone(refs), files.Read)
	files.ForgetMerged(refs)
	return f
}

// spareResources keeps the memory of the one table that is large, and is needed only during a merge.
var spareResources = sync.Pool{New: func() any { return new(Table[tffile.Resource]) }}

// Merge fills in a new folder from its files, which must be in name order.
func (f *Folder) Merge(refs []tffile.Ref, read func(tffile.Ref) *tffile.File) {
	refs = tffile.ReadBy(f.Release, refs)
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
	spare := spareResources.Get().(*Table[tffile.Resource])
	f.resources = *spare
	f.resources.reserve(resources)
	for i, ref := range refs {
		if !ref.Override() {
			f.add(files[i], ref)
		}
	}
	for i, ref := range refs {
		if ref.Override() {
			f.override(files[i], ref)
		}
	}
	f.RequiredVersion = slices.DeleteFunc(f.RequiredVersion, func(c tffile.Constraint) bool {
		return !f.CheckConstraint(c, constraint.Engine)
	})
	f.collectRequirements()
	f.merged = true
	if f.Complete() {
		f.checkImports()
		f.checkInstances()
	}
	*spare = f.resources.emptied()
	spareResources.Put(spare)
	// They take most of a folder's memory, and are of no further use.
	f.resources, f.names = Table[tffile.Resource]{}, Table[tffile.Declaration]{}
	f.resolveLiteralCalls()
}

// Complete reports whether every block of the module is here, so that what is missing can be held against it.
func (f *Folder) Complete() bool { return f.merged && !f.LacksBlocks }

// RootFaults returns what the engine refuses in the module only if it is the root.
func (f *Folder) RootFaults() []diag.Diagnostic {
	if !f.Complete() || !f.backendType.Pos.IsValid() {
		return nil
	}
	return f.faultsInRelease(shape.CheckBackend(f.backendType.Address, f.backendType.Pos))
}

// faultsInRelease keeps the refusals that the folder's release makes.
func (f *Folder) faultsInRelease(refusals []shape.Diagnostic) (faults []diag.Diagnostic) {
	for _, r := range refusals {
		if f.Release.In(r.By) {
			faults = append(faults, diag.Diagnostic{Pos: r.Pos, Message: r.Message, Hint: r.Hint})
		}
	}
	return faults
}

// checkFile takes over a file's faults, and reports whether the file can be relied on.
func (f *Folder) checkFile(file *tffile.File) bool {
	f.Faults = append(append(f.Faults, file.Faults...), f.faultsInRelease(file.ReleaseFaults)...)
	if file.Gap != nil {
		f.Gaps = append(f.Gaps, *file.Gap)
	}
	for _, u := range file.Uses {
		if f.Release.In(u.SkippedBy) {
			continue
		}
		if first := f.Release.First(u.Feature); first != feature.Never {
			f.Since = max(f.Since, first)
		}
		if f.Release.Refuses(u.Feature) && !file.Broken {
			f.Faults = append(f.Faults, TooNew(diag.InvalidConfig, f.Release, u))
		}
	}
	return !file.Broken
}

// TooNew is the fault of a construct that a release does not have yet.
func TooNew(kind diag.Kind, r feature.Release, u tffile.Use) diag.Diagnostic {
	needs := r.Needs(u.Feature)
	return diag.Diagnostic{
		Kind:    kind,
		Pos:     u.Pos,
		Message: u.What + " needs " + needs,
		Hint:    "use " + needs + ", or do without it",
		TooNew:  true,
	}
}

// AddFault notes that the engine would refuse the folder.
func (f *Folder) AddFault(pos diag.Span, message, hint string) {
	f.Faults = append(f.Faults, diag.Diagnostic{Pos: pos, Message: message, Hint: hint})
}

// CheckConstraint reports whether a constraint is valid in a dialect, and adds a fault if it is not.
func (f *Folder) CheckConstraint(c tffile.Constraint, dialect constraint.Dialect) bool {
	_, err := constraint.Parse(dialect, c.Text)
	if err != nil {
		f.Faults = append(f.Faults, tffile.ConstraintFault(c, dialect, err))
	}
	return err == nil
}

func (f *Folder) add(file *tffile.File, ref tffile.Ref) {
	f.RequiredVersion = append(f.RequiredVersion, f.EngineConstraints(file, ref)...)
	for _, required := range file.Requirements {
		f.allowOnlyOne(&f.firstRequirements, required.Pos, "required_providers block", "move its entries into the first")
		f.Entries.reserve(len(required.Entries))
		for _, entry := range required.Entries {
			f.Entries.Put(entry)
		}
	}
	for _, pos := range file.Backends {
		f.allowOnlyOne(&f.firstBackend, pos, "backend or cloud block", "keep one of the two")
	}
	f.backendType = cmp.Or(f.backendType, file.BackendType)
	f.Imports = append(f.Imports, file.Imports...)
	f.Providers.declareAll(f, file.Providers)
	for r := range file.Resources.All() {
		f.resources.declare(f, r)
	}
	f.Calls.declareAll(f, file.Calls)
	f.Variables.declareAll(f, file.Variables)
	f.Locals.declareAll(f, file.Values)
	f.names.declareAll(f, file.Outputs)
	f.names.declareAll(f, file.Others)
}

// EngineConstraints returns a file's constraints on the engine.
// An OpenTofu that knows language blocks takes required_version in a .tf file to be about Terraform.
func (f *Folder) EngineConstraints(file *tffile.File, ref tffile.Ref) []tffile.Constraint {
	switch {
	case !f.Release.Has(feature.LanguageBlocks):
		return file.RequiredVersion
	case ref.Tofu:
		return slices.Concat(file.RequiredVersion, file.CompatibleWith)
	}
	return file.CompatibleWith
}

// allowOnlyOne notes the first block of a kind that a module may have only once, and refuses any later one.
func (f *Folder) allowOnlyOne(first *diag.Span, pos diag.Span, what, hint string) {
	if first.IsValid() {
		f.AddFault(pos, fmt.Sprintf("a module may have one %s, and there is another %s", what, fileAndLine(*first)), hint)
	} else {
		*first = pos
	}
}

func fileAndLine(pos diag.Span) string {
	return fmt.Sprintf("in %s on line %d", path.Base(pos.Filename), pos.Line)
}

// ConfiguresAnyProvider reports whether the module has a provider block that is not empty.
func (f *Folder) ConfiguresAnyProvider() bool {
	return slices.ContainsFunc(f.Providers.Items, func(p tffile.Provider) bool { return !p.Empty })
}

// ConfiguresProvider reports whether the module has such a block for NAME or NAME.ALIAS.
func (f *Folder) ConfiguresProvider(reference string) bool {
	p, ok := f.Providers.Get("provider." + reference)
	return ok && !p.Empty
}
