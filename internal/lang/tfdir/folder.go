// Package tfdir merges the files of one folder into a module, as a given release of the engine does.
package tfdir

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Folder is a module's files, merged. It is shared between roots, and is never changed once it is made.
type Folder struct {
	Release    feature.Release
	Empty      bool // it has no file that this release reads
	Broken     bool // a file could not be parsed, so only the faults and gaps are filled in
	FirstMinor int  // the N of the first release 1.N of this engine that accepts all of its blocks
	Faults     []diag.Diagnostic
	Gaps       []diag.Gap

	// These two are set for a folder of which only some files were seen.
	LacksBlocks bool // a block that is not here may be declared in an unseen file
	LacksNames  bool // a provider name with no entry here may have one in an unseen file

	Files []tffile.Ref // those that were merged, in name order

	RequiredVersion []tffile.Constraint
	Requirements    []Requirement
	Targets         map[string]*Target // by address, for the calls that no variable can change

	Entries   Table[tffile.ProviderEntry] // of required_providers
	Providers Table[tffile.Provider]
	Calls     Table[tffile.Call]
	Variables Table[tffile.Variable]
	Locals    Table[tffile.NamedValue]
	Imports   []tffile.Import

	merged      bool // it was made from files, and not from the outline in a module lock
	backendType tffile.Declaration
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

// Complete reports whether every block of the module was seen, so that the lack of one is a real fault.
func (f *Folder) Complete() bool { return f.merged && !f.LacksBlocks }

// RootFaults returns what the engine refuses in the module only if it is the root.
func (f *Folder) RootFaults() []diag.Diagnostic {
	if !f.Complete() || !f.backendType.Pos.IsValid() {
		return nil
	}
	return f.faultsInRelease(shape.CheckBackend(f.backendType.Address, f.backendType.Pos))
}

// faultsInRelease returns the diagnostics that apply to the folder's release.
func (f *Folder) faultsInRelease(all []shape.Diagnostic) (faults []diag.Diagnostic) {
	for _, d := range all {
		if f.Release.In(d.Releases) {
			faults = append(faults, d.Diagnostic)
		}
	}
	return faults
}

// checkFile adds a file's faults and its gap, with a fault for each construct that the release does not have.
// It reports whether the file's blocks can be relied on.
func (f *Folder) checkFile(file *tffile.File) bool {
	f.Faults = append(f.Faults, file.Faults...)
	f.Faults = append(f.Faults, f.faultsInRelease(file.ReleaseFaults)...)
	if file.Gap != nil {
		f.Gaps = append(f.Gaps, *file.Gap)
	}
	for _, u := range file.Uses {
		if f.Release.In(u.SkippedBy) {
			continue
		}
		if first := f.Release.First(u.Feature); first != feature.Never {
			f.FirstMinor = max(f.FirstMinor, first)
		}
		if f.Release.Refuses(u.Feature) && !file.Broken {
			f.Faults = append(f.Faults, TooNew(diag.InvalidConfig, f.Release, u))
		}
	}
	return !file.Broken
}

// TooNew returns the fault of a construct that a release does not have yet.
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

// ConfiguresAnyProvider reports whether the module has a provider block that is not empty.
func (f *Folder) ConfiguresAnyProvider() bool {
	return slices.ContainsFunc(f.Providers.Items, func(p tffile.Provider) bool { return !p.Empty })
}

// ConfiguresProvider reports whether the module has a provider block for NAME or NAME.ALIAS that is not empty.
func (f *Folder) ConfiguresProvider(reference string) bool {
	p, ok := f.Providers.Get("provider." + reference)
	return ok && !p.Empty
}
