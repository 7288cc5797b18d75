package modules

import (
	"cmp"
	"errors"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// lockedFile is what a graph needs of one file in a unit's source.
// That folder is recorded file by file, since each unit may replace or override other ones.
type lockedFile struct {
	Name      string `hcl:"name,label"`
	Generated bool   `hcl:"generated,optional"` // it has Terragrunt's signature
	Since     int    `hcl:"since_minor,optional"`
	Backend   place  `hcl:"backend_at,optional"`
	Declares  place  `hcl:"required_providers_at,optional"`

	Engines []lockEngine `hcl:"required_version,block"`
	Entries []lockEntry  `hcl:"required_provider,block"`
	Uses    []lockUse    `hcl:"uses,block"`
	Calls   []lockCall   `hcl:"call,block"`
}

type lockEntry struct {
	Name    string `hcl:"name,label"`
	Source  string `hcl:"source,optional"`
	Version string `hcl:"version,optional"`
	At      place  `hcl:"at"`
}

// lockUse is a provider block, or the first block in a file that needs a provider.
type lockUse struct {
	Name    string `hcl:"name,label"`
	Block   string `hcl:"block,optional"` // the address of a provider block
	Version string `hcl:"version,optional"`
	Mock    bool   `hcl:"mock,optional"`
	At      place  `hcl:"at"`
}

// outlineSource returns nil for a folder that a record could not stand for.
func (l *Loader) outlineSource(pkg *Package, dir string, merged *folder) *lockFolder {
	if l.tree.Has(dir, "terraform.tfstate") {
		return nil
	}
	outline := &lockFolder{Path: workspace.Rel(pkg.Dir, dir)}
	for _, ref := range slices.Concat(l.list(dir, isConfig), testsIn(l.list, dir)) {
		f := l.file(ref)
		if f.broken || len(f.faults) > 0 {
			return nil
		}
		locked := outlineFile(f, ref, dir, merged)
		src, _ := l.tree.Read(ref.target) // it has just been parsed
		locked.Generated = terragrunt.IsSigned(src)
		outline.Files = append(outline.Files, locked)
	}
	if l.tree.Has(dir, lockfile.Name) {
		outline.Files = append(outline.Files, lockedFile{Name: lockfile.Name})
	}
	return outline
}

func outlineFile(f *file, ref listedFile, dir string, merged *folder) lockedFile {
	l := lockedFile{Name: workspace.Rel(dir, path.Join(ref.dir, ref.name))}
	for _, u := range f.uses {
		l.Since = max(l.Since, merged.release.first(u.feature))
	}
	for _, pos := range f.backends {
		l.Backend = placeOf(dir, pos)
	}
	for _, c := range merged.engineConstraints(f, ref) {
		l.Engines = append(l.Engines, lockEngine{c.Text, placeOf(dir, c.Pos)})
	}
	for _, required := range f.requirements {
		l.Declares = placeOf(dir, required.pos)
		for _, e := range required.entries {
			l.Entries = append(l.Entries, lockEntry{e.address, e.source, e.version.Text, placeOf(dir, cmp.Or(e.version.Pos, e.pos))})
		}
	}
	l.outlineUses(f, dir, merged)
	for _, call := range f.calls {
		at := cmp.Or(call.version, call.source, &expression{pos: call.pos}).pos // where findings about it point
		l.Calls = append(l.Calls, lockCall{call.address, storedText(call.source, merged), storedText(call.version, nil), placeOf(dir, at)})
	}
	return l
}

func (l *lockedFile) outlineUses(f *file, dir string, merged *folder) {
	for _, p := range f.providers {
		l.Uses = append(l.Uses, lockUse{p.name, p.address, p.version.Text, p.mock, placeOf(dir, cmp.Or(p.version.Pos, p.pos))})
	}
	use := func(name string, pos token.Position) {
		if !slices.ContainsFunc(l.Uses, func(u lockUse) bool { return u.Name == name }) {
			l.Uses = append(l.Uses, lockUse{Name: name, At: placeOf(dir, pos)})
		}
	}
	for _, r := range f.resources {
		use(cmp.Or(r.provider, prefix(r.typ)), r.pos)
	}
	for _, i := range f.imports {
		for _, name := range merged.importNeeds(i) {
			use(name, i.pos)
		}
	}
}

// computed stands for a source or a version that may differ from unit to unit.
const computed = "(computed)"

// storedText leaves the credentials out of a source, which it takes e to be if it is given a folder.
func storedText(e *expression, sourceIn *folder) string {
	if e == nil {
		return ""
	}
	value, constant := e.constant()
	text, ok := e.literal()
	switch {
	case constant && value.IsNull():
		return ""
	case !ok:
		return computed
	case sourceIn != nil:
		if s := resolve(callBlock{source: e}, sourceIn.release, constantOnly).source.parsed(); s.Written() != s.String() {
			return s.Identity()
		}
	}
	return text
}

var errNotRecorded = errors.New("the module lock does not hold it")

// addFiles gives a recorded folder the names of its files, for Terragrunt's rules to work on.
func (l *lockFolder) addFiles(to *workspace.Memory) {
	for _, f := range l.Files {
		to.Add(path.Join(l.Path, f.Name), 0, int64(len(terragrunt.Signature)), func() ([]byte, error) {
			if f.Generated {
				return []byte(terragrunt.Signature), nil
			}
			return nil, errNotRecorded
		})
	}
}

// seedFiles puts what is recorded of those files where their parses would be.
func (l *Loader) seedFiles(top string, folder *lockFolder) {
	dir := path.Join(top, folder.Path)
	for _, f := range folder.Files {
		l.outlinedFiles.Store(path.Join(dir, f.Name), f.expand(dir))
	}
}

func (l *lockedFile) expand(dir string) *file {
	f := &file{}
	if l.Since > 0 {
		f.uses = []use{{feature{l.Since, l.Since}, "a block in this file", syntax.Start(path.Join(dir, l.Name))}}
	}
	if l.Backend != "" {
		f.backends = []token.Position{l.Backend.in(dir)}
	}
	for _, e := range l.Engines {
		f.requiredVersion = append(f.requiredVersion, Constraint{e.Version, e.At.in(dir)})
	}
	f.compatibleWith = f.requiredVersion // they were chosen for the engine when they were recorded
	if l.Declares != "" {
		required := requirementsBlock{pos: l.Declares.in(dir)}
		for _, e := range l.Entries {
			required.entries = append(required.entries, requirementEntry{declaration: declaration{e.Name, e.At.in(dir)}, source: e.Source, version: versionAt(e.Version, e.At.in(dir))})
		}
		f.requirements = []requirementsBlock{required}
	}
	for _, u := range l.Uses {
		d := declaration{cmp.Or(u.Block, l.Name+" "+u.Name), u.At.in(dir)}
		f.providers = append(f.providers, providerBlock{declaration: d, name: u.Name, version: versionAt(u.Version, d.pos), aliased: d.address != "provider."+u.Name, mock: u.Mock, empty: true})
	}
	for _, c := range l.Calls {
		pos := c.At.in(dir)
		_, name, _ := strings.Cut(c.Name, ".")
		f.calls = append(f.calls, callBlock{
			declaration: declaration{c.Name, pos}, name: name, source: recordedText(c.Source, pos), version: recordedText(c.Version, pos),
			arguments: map[string]*expression{}, recorded: true,
		})
	}
	return f
}

func versionAt(text string, pos token.Position) Constraint {
	if constraint.Readable(text) != nil {
		return Constraint{}
	}
	return Constraint{text, pos}
}
