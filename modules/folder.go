package modules

import (
	"fmt"
	"go/token"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// folder is a module's files merged as one release merges them. It is shared between roots, and never changed.
type folder struct {
	release release
	empty   bool
	broken  bool // a file is, so nothing but the faults and gaps is filled in
	since   int  // the first 1.N of this engine that takes all of its blocks
	faults  []Fault
	gaps    []Gap

	// Only a Terragrunt unit's root can be seen in part.
	lacksBlocks bool               // so nothing is known to be undeclared
	lacksNames  bool               // so a provider's name that has no entry here may have one
	outline     func() *lockFolder // of the source alone, for the module lock; nil unless that is a new download

	requiredVersion []Constraint
	needs           []Requirement
	targets         map[string]*target // by address, for the calls that are the same for every caller

	entries   table[requirementEntry]
	providers table[providerBlock]
	resources table[resourceBlock]
	calls     table[callBlock]
	variables table[variableBlock]
	locals    table[namedValue]
	imports   []importBlock

	firstRequirements, firstBackend token.Position
}

func (l *Loader) assemble(dir string, r release) *folder {
	f := &folder{release: r}
	if _, err := l.tree.List(dir); err != nil {
		f.fault(syntax.Start(dir), "the folder cannot be read: "+err.Error(), "")
	}
	return l.merge(f, l.list(dir, isConfig))
}

// merge fills in a folder from its files, which are in name order.
func (l *Loader) merge(f *folder, listed []listedFile) *folder {
	listed = readBy(f.release, listed)
	f.empty = len(listed) == 0 && len(f.faults) == 0
	files := l.readAll(listed)
	resources := 0
	for _, file := range files {
		f.broken = !f.check(file) || f.broken
		resources += len(file.resources)
	}
	if f.broken {
		// The broken file may declare or override anything, so the others alone would mislead.
		return f
	}
	f.resources.reserve(resources)
	for i, ref := range listed {
		if !ref.override() {
			f.add(files[i], ref)
		}
	}
	for i, ref := range listed {
		if ref.override() {
			f.override(files[i], ref)
		}
	}
	f.requiredVersion = slices.DeleteFunc(f.requiredVersion, func(c Constraint) bool { return !f.valid(c, constraint.Engine) })
	f.deriveNeeds()
	f.resources = table[resourceBlock]{} // the bulk of a folder, and of no further use
	f.resolveLiteralCalls()
	return f
}

// check takes over a file's faults, and reports whether the file can be relied on.
func (f *folder) check(file *file) bool {
	f.faults = append(f.faults, file.faults...)
	if file.gap != nil {
		f.gaps = append(f.gaps, *file.gap)
	}
	for _, u := range file.uses {
		f.since = max(f.since, f.release.first(u.feature))
		if !f.release.has(u.feature) && !file.broken {
			f.faults = append(f.faults, tooNew(InvalidConfig, f.release, u))
		}
	}
	return !file.broken
}

func tooNew(kind FaultKind, r release, u use) Fault {
	needs := r.needs(u.feature)
	return Fault{Kind: kind, Pos: u.pos, Message: u.what + " needs " + needs, Hint: "use " + needs + ", or do without it", TooNew: true}
}

func (f *folder) fault(pos token.Position, message, hint string) {
	f.faults = append(f.faults, Fault{Pos: pos, Message: message, Hint: hint})
}

func (f *folder) valid(c Constraint, dialect constraint.Dialect) bool {
	_, err := constraint.Parse(dialect, c.Text)
	if err != nil {
		f.faults = append(f.faults, constraintFault(c, dialect, err))
	}
	return err == nil
}

func (f *folder) add(file *file, ref listedFile) {
	f.requiredVersion = append(f.requiredVersion, f.engineConstraints(file, ref)...)
	for _, required := range file.requirements {
		f.single(&f.firstRequirements, required.pos, "required_providers block", "move its entries into the first")
		f.entries.reserve(len(required.entries))
		for _, entry := range required.entries {
			f.entries.put(entry)
		}
	}
	for _, pos := range file.backends {
		f.single(&f.firstBackend, pos, "backend or cloud block", "keep one of the two")
	}
	f.imports = append(f.imports, file.imports...)
	f.providers.add(f, file.providers)
	f.resources.add(f, file.resources)
	f.calls.add(f, file.calls)
	f.variables.add(f, file.variables)
	f.locals.add(f, file.values)
}

// engineConstraints leaves out required_version where OpenTofu takes it to be about Terraform.
func (f *folder) engineConstraints(file *file, ref listedFile) []Constraint {
	switch {
	case !f.release.has(languageBlocks):
		return file.requiredVersion
	case ref.tofu:
		return slices.Concat(file.requiredVersion, file.compatibleWith)
	}
	return file.compatibleWith
}

func (f *folder) single(first *token.Position, pos token.Position, what, hint string) {
	if first.IsValid() {
		f.fault(pos, fmt.Sprintf("a module may have one %s, and there is another %s", what, where(*first)), hint)
	} else {
		*first = pos
	}
}

func where(pos token.Position) string {
	return fmt.Sprintf("in %s on line %d", path.Base(pos.Filename), pos.Line)
}
