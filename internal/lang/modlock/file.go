package modlock

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// File is what a graph needs of one file in a unit's source.
// That folder is recorded file by file, since each unit may replace or override different files of it.
type File struct {
	Name      string   `hcl:"name,label"`
	Generated bool     `hcl:"generated,optional"` // it has Terragrunt's signature
	Since     int      `hcl:"since_minor,optional"`
	Backend   position `hcl:"backend_at,optional"`
	Declares  position `hcl:"required_providers_at,optional"`

	Engines []lockEngine `hcl:"required_version,block"`
	Entries []lockEntry  `hcl:"required_provider,block"`
	Uses    []lockUse    `hcl:"uses,block"`
	Calls   []lockCall   `hcl:"call,block"`
}

// lockEntry is an entry of required_providers.
type lockEntry struct {
	Name    string   `hcl:"name,label"`
	Source  string   `hcl:"source,optional"`
	Version string   `hcl:"version,optional"`
	At      position `hcl:"at"`
}

// lockUse is a provider block, or the first block in a file that needs a provider.
type lockUse struct {
	Name    string   `hcl:"name,label"`
	Block   string   `hcl:"block,optional"` // the address of a provider block
	Version string   `hcl:"version,optional"`
	Mock    bool     `hcl:"mock,optional"`
	At      position `hcl:"at"`
}

// OutlineFile returns what a record keeps of one file in dir. merged is the root that the file is a part of.
func OutlineFile(f *tffile.File, ref tffile.Ref, dir string, merged *tfdir.Folder) File {
	l := File{Name: workspace.Rel(dir, path.Join(ref.Dir, ref.Base))}
	for _, u := range f.Uses {
		l.Since = max(l.Since, merged.Release.First(u.Feature))
	}
	for _, pos := range f.Backends {
		l.Backend = positionOf(dir, pos)
	}
	for _, c := range tfdir.EngineConstraints(merged.Release, f, ref) {
		l.Engines = append(l.Engines, lockEngine{c.Text, positionOf(dir, c.Pos)})
	}
	for _, required := range f.Requirements {
		l.Declares = positionOf(dir, required.Pos)
		for _, e := range required.Entries {
			at := positionOf(dir, cmp.Or(e.Version.Pos, e.Pos))
			l.Entries = append(l.Entries, lockEntry{e.Address, e.Source, e.Version.Text, at})
		}
	}
	l.outlineUses(f, dir, merged.Release)
	for _, call := range f.Calls {
		// A finding about a call points at its version, or else at its source.
		at := cmp.Or(call.Version, call.Source, &tffile.Expression{Pos: call.Pos}).Pos
		source, version := storedSource(call.Source, merged.Release), storedText(call.Version)
		l.Calls = append(l.Calls, lockCall{call.Address, source, version, positionOf(dir, at)})
	}
	return l
}

// outlineUses records a file's provider blocks, and the first resource or import that needs each other provider.
func (l *File) outlineUses(f *tffile.File, dir string, release feature.Release) {
	for _, p := range f.Providers {
		at := positionOf(dir, cmp.Or(p.Version.Pos, p.Pos))
		l.Uses = append(l.Uses, lockUse{p.Name, p.Address, p.Version.Text, p.Mock, at})
	}
	use := func(name string, pos diag.Span) {
		if !slices.ContainsFunc(l.Uses, func(u lockUse) bool { return u.Name == name }) {
			l.Uses = append(l.Uses, lockUse{Name: name, At: positionOf(dir, pos)})
		}
	}
	for r := range f.Resources.All() {
		use(cmp.Or(r.Provider, tfdir.ImpliedName(r.Type)), r.Pos)
	}
	for _, i := range f.Imports {
		for _, name := range tfdir.ImportProviders(release, i, false) {
			use(name, i.Pos)
		}
	}
}

// computedMarker stands for a source or a version that may differ from unit to unit.
const computedMarker = "(computed)"

// storedText returns the value of an argument as a record holds it: "" if it is absent or null, and [computedMarker]
// if it is no constant.
func storedText(e *tffile.Expression) string {
	if e == nil {
		return ""
	}
	if value, constant := e.Constant(); constant && value.IsNull() {
		return ""
	}
	if text, ok := e.Literal(); ok {
		return text
	}
	return computedMarker
}

// storedSource is [storedText] for a source, which it returns without credentials.
func storedSource(e *tffile.Expression, release feature.Release) string {
	text := storedText(e)
	if text == "" || text == computedMarker {
		return text
	}
	target := tfdir.Resolve(tffile.Call{Source: e}, release, tfdir.ConstantOnly)
	if s := target.Source.Parsed(); s.Written() != s.String() {
		return s.Identity()
	}
	return text
}

// Expand turns the record back into a parsed file in dir, with as much as is needed to build a graph.
func (l *File) Expand(dir string) *tffile.File {
	f := &tffile.File{}
	if l.Since > 0 {
		pos := diag.Start(path.Join(dir, l.Name))
		f.Uses = []tffile.Use{{Feature: since(l.Since), What: "a block in this file", Pos: pos}}
	}
	if l.Backend != "" {
		f.Backends = []diag.Span{l.Backend.in(dir)}
	}
	for _, e := range l.Engines {
		f.RequiredVersion = append(f.RequiredVersion, tffile.Constraint{Text: e.Version, Pos: e.At.in(dir)})
	}
	f.CompatibleWith = f.RequiredVersion // the record holds only the constraints that apply to its engine
	if l.Declares != "" {
		required := tffile.RequiredProviders{Pos: l.Declares.in(dir)}
		for _, e := range l.Entries {
			d := tffile.Declaration{Address: e.Name, Pos: e.At.in(dir)}
			entry := tffile.ProviderEntry{Declaration: d, Source: e.Source, Version: versionAt(e.Version, d.Pos)}
			required.Entries = append(required.Entries, entry)
		}
		f.Requirements = []tffile.RequiredProviders{required}
	}
	for _, u := range l.Uses {
		d := tffile.Declaration{Address: cmp.Or(u.Block, l.Name+" "+u.Name), Pos: u.At.in(dir)}
		f.Providers = append(f.Providers, tffile.Provider{
			Declaration: d,
			Name:        u.Name,
			Version:     versionAt(u.Version, d.Pos),
			Aliased:     d.Address != "provider."+u.Name,
			Mock:        u.Mock,
			Empty:       true,
		})
	}
	for _, c := range l.Calls {
		f.Calls = append(f.Calls, c.expand(c.Name, c.At.in(dir)))
	}
	return f
}

// versionAt returns a recorded constraint with its place, or none if the text does not parse.
func versionAt(text string, pos diag.Span) tffile.Constraint {
	if constraint.CheckSyntax(text) != nil {
		return tffile.Constraint{}
	}
	return tffile.Constraint{Text: text, Pos: pos}
}

// Tree returns the recorded folders as a file system. The files of a unit's source are in it by name only,
// with Terragrunt's signature where they had it, which is all that Terragrunt's rules for copying look at.
func (r *Record) Tree() fs.FS {
	tree := workspace.NewMemory()
	for _, folder := range r.Folders {
		tree.Add(folder.Path, fs.ModeDir, 0, nil)
		for _, f := range folder.Files {
			tree.Add(path.Join(folder.Path, f.Name), 0, int64(len(terragrunt.Signature)), f.content)
		}
	}
	return tree
}

var errNotRecorded = errors.New("the module lock does not hold it")

// content stands in for the file's bytes. Only Terragrunt's signature is known of them.
func (l File) content() ([]byte, error) {
	if l.Generated {
		return []byte(terragrunt.Signature), nil
	}
	return nil, errNotRecorded
}
