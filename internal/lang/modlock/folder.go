package modlock

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Folder is what a graph needs of one folder in a recorded module.
type Folder struct {
	Path  string `hcl:"path,label"`
	Since int    `hcl:"since_minor,optional"` // the N of the first release 1.N that accepts its blocks

	// A caller's providers, count and for_each are checked against the next three.
	Configures bool     `hcl:"configures_provider,optional"`
	Aliases    []string `hcl:"expects_providers,optional"`
	// The local names that differ from their provider's type.
	Names map[string]string `hcl:"provider_names,optional"`

	Engines   []lockEngine   `hcl:"required_version,block"`
	Providers []lockProvider `hcl:"provider,block"`
	Calls     []lockCall     `hcl:"call,block"`

	Files []File `hcl:"file,block"` // for a unit's source, in place of the fields above
}

// lockEngine is a constraint on the engine's version.
type lockEngine struct {
	Version string   `hcl:"version"`
	At      position `hcl:"at"`
}

// lockProvider is a requirement on a provider.
type lockProvider struct {
	Source  string   `hcl:"source,label"`
	Version string   `hcl:"version,optional"`
	Implied bool     `hcl:"implied,optional"`
	At      position `hcl:"at"`
}

// lockCall is a module block, or a test's run of a module.
type lockCall struct {
	Name    string   `hcl:"name,label"`
	Source  string   `hcl:"source,optional"` // empty if it is computed, and so may differ from caller to caller
	Version string   `hcl:"version,optional"`
	At      position `hcl:"at"`
}

// position is FILE:LINE, relative to its folder.
type position string

func positionOf(dir string, pos diag.Span) position {
	return position(fmt.Sprintf("%s:%d", workspace.Rel(dir, pos.Filename), pos.Line))
}

// in returns the span of a position in the folder dir. Its column is 1, since a record has none.
func (p position) in(dir string) diag.Span {
	cut := max(strings.LastIndex(string(p), ":"), 0)
	line, _ := strconv.Atoi(strings.TrimPrefix(string(p[cut:]), ":"))
	return diag.Span{Filename: path.Join(dir, string(p[:cut])), Line: max(line, 1), Column: 1}
}

// Expand turns the record back into a folder, with as much as is needed to build a graph.
func (l *Folder) Expand(dir string, r feature.Release) *tfdir.Folder {
	f := &tfdir.Folder{Release: r, Targets: map[string]*tfdir.Target{}}
	if r.Minor < l.Since {
		use := tffile.Use{Feature: since(l.Since), What: "a block in this module", Pos: diag.Start(dir)}
		f.Faults = append(f.Faults, tfdir.TooNew(diag.InvalidConfig, r, use))
	}
	for _, e := range l.Engines {
		if c := (tffile.Constraint{Text: e.Version, Pos: e.At.in(dir)}); f.CheckConstraint(c, constraint.Engine) {
			f.RequiredVersion = append(f.RequiredVersion, c)
		}
	}
	for _, p := range l.Providers {
		expandProvider(f, p, dir)
	}
	l.expandProviderNames(f)
	for _, c := range l.Calls {
		expandCall(f, c, dir)
	}
	return f
}

// expandProvider adds a recorded requirement to f, or a fault if its address or its constraint is invalid.
func expandProvider(f *tfdir.Folder, p lockProvider, dir string) {
	provider, err := lockfile.ParseAddress(p.Source, f.Release.Engine)
	version := tffile.Constraint{Text: p.Version, Pos: p.At.in(dir)}
	need := tfdir.Requirement{Provider: provider, Origin: tfdir.Declared, Version: version}
	if p.Implied {
		need.Origin = tfdir.Implied
	}
	if err != nil {
		f.AddFault(need.Version.Pos, fmt.Sprintf("%q is not a provider source", source.Redact(p.Source)), "")
	} else if p.Version == "" || f.CheckConstraint(need.Version, constraint.Provider) {
		f.Requirements = append(f.Requirements, need)
	}
}

// expandProviderNames gives f the local names and the aliases against which a caller's providers argument is checked.
func (l *Folder) expandProviderNames(f *tfdir.Folder) {
	if l.Configures {
		f.Providers.Put(tffile.Provider{})
	}
	name := func(local, source string) {
		aliases := slices.DeleteFunc(slices.Clone(l.Aliases), func(alias string) bool {
			return !strings.HasPrefix(alias, local+".")
		})
		d := tffile.Declaration{Address: local}
		f.Entries.Put(tffile.ProviderEntry{Declaration: d, Source: source, Aliases: aliases})
	}
	for _, need := range f.Requirements {
		name(need.Provider.Type, need.Provider.String())
	}
	for _, local := range slices.Sorted(maps.Keys(l.Names)) {
		name(local, l.Names[local])
	}
}

// expandCall adds a recorded call to f with its target, which is a gap if the source is computed.
func expandCall(f *tfdir.Folder, c lockCall, dir string) {
	pos := c.At.in(dir)
	call := c.expand("module."+c.Name, pos)
	f.Calls.Put(call)
	if c.Source == "" {
		reason := "the source of " + call.Address + " is computed, so the module lock cannot hold it"
		f.Targets[call.Address] = &tfdir.Target{
			WrittenCall: tfdir.WrittenCall{Name: call.Address, Pos: pos},
			Gap:         &diag.Gap{Kind: diag.NotEvaluated, Pos: pos, Reason: reason, Hint: "pass --online"},
		}
		return
	}
	target := tfdir.Resolve(call, f.Release, tfdir.ConstantOnly)
	f.Targets[call.Address] = target
	if target.Fault != nil {
		f.Faults = append(f.Faults, *target.Fault)
	}
}

// expand turns the record back into a module block, which has no arguments.
func (c lockCall) expand(address string, pos diag.Span) tffile.Call {
	_, name, _ := strings.Cut(address, ".")
	return tffile.Call{
		Declaration: tffile.Declaration{Address: address, Pos: pos},
		Name:        name,
		Source:      recordedExpression(c.Source, pos),
		Version:     recordedExpression(c.Version, pos),
		Arguments:   map[string]*tffile.Expression{},
		Recorded:    true,
	}
}

// recordedExpression is the inverse of [storedText].
func recordedExpression(text string, pos diag.Span) *tffile.Expression {
	switch text {
	case "":
		return nil
	case computedMarker:
		// No recorded folder declares that local, so the value is unknown.
		return &tffile.Expression{Text: "local.unrecorded", Pos: pos}
	}
	return &tffile.Expression{Text: string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()), Pos: pos}
}

// since returns the feature that release 1.minor of either engine is the first to have.
func since(minor int) feature.Since { return feature.Since{Terraform: minor, Tofu: minor} }
