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
	Path       string   `hcl:"path,label"`
	Since      int      `hcl:"since_minor,optional"` // the N of the first release 1.N that accepts its blocks
	Configures bool     `hcl:"configures_provider,optional"`
	Aliases    []string `hcl:"expects_providers,optional"`
	// The local names that differ from their provider's type.
	Names map[string]string `hcl:"provider_names,optional"`

	Engines   []lockEngine   `hcl:"required_version,block"`
	Providers []lockProvider `hcl:"provider,block"`
	Calls     []lockCall     `hcl:"call,block"`

	Files []File `hcl:"file,block"` // for a unit's source, in place of the fields above
}

type lockEngine struct {
	Version string `hcl:"version"`
	At      position  `hcl:"at"`
}

type lockProvider struct {
	Source  string `hcl:"source,label"`
	Version string `hcl:"version,optional"`
	Implied bool   `hcl:"implied,optional"`
	At      position  `hcl:"at"`
}

type lockCall struct {
	Name    string `hcl:"name,label"`
	Source  string `hcl:"source,optional"` // empty if it is computed, and so may differ from caller to caller
	Version string `hcl:"version,optional"`
	At      position  `hcl:"at"`
}

// position is FILE:LINE, relative to its folder.
type position string

func positionOf(dir string, pos diag.Span) position {
	return position(fmt.Sprintf("%s:%d", workspace.Rel(dir, pos.Filename), pos.Line))
}

func (p position) in(dir string) diag.Span {
	cut := max(strings.LastIndex(string(p), ":"), 0)
	line, _ := strconv.Atoi(strings.TrimPrefix(string(p[cut:]), ":"))
	return diag.Span{Filename: path.Join(dir, string(p[:cut])), Line: max(line, 1), Column: 1}
}

// Expand turns the record back into a folder, with as much as is needed to build a graph.
func (l *Folder) Expand(dir string, r feature.Release) *tfdir.Folder {
	f := &tfdir.Folder{Release: r, Targets: map[string]*tfdir.Target{}}
	if r.Minor < l.Since {
		f.Faults = append(f.Faults, tfdir.TooNew(diag.InvalidConfig, r,
			tffile.Use{Feature: since(l.Since), What: "a block in this module", Pos: diag.Start(dir)}))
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

func expandProvider(f *tfdir.Folder, p lockProvider, dir string) {
	provider, err := lockfile.ParseAddress(p.Source, f.Release.Engine)
	need := tfdir.Requirement{
		Provider: provider, Origin: tfdir.Declared, Version: tffile.Constraint{Text: p.Version, Pos: p.At.in(dir)},
	}
	if p.Implied {
		need.Origin = tfdir.Implied
	}
	if err != nil {
		f.AddFault(need.Version.Pos, fmt.Sprintf("%q is not a provider source", source.Redact(p.Source)), "")
	} else if p.Version == "" || f.CheckConstraint(need.Version, constraint.Provider) {
		f.Requirements = append(f.Requirements, need)
	}
}

func (l *Folder) expandProviderNames(f *tfdir.Folder) {
	if l.Configures {
		f.Providers.Put(tffile.Provider{})
	}
	name := func(local, source string) {
		aliases := slices.DeleteFunc(slices.Clone(l.Aliases), func(alias string) bool {
			return !strings.HasPrefix(alias, local+".")
		})
		f.Entries.Put(tffile.ProviderEntry{
			Declaration: tffile.Declaration{Address: local}, Source: source, Aliases: aliases,
		})
	}
	for _, need := range f.Requirements {
		name(need.Provider.Type, need.Provider.String())
	}
	for _, local := range slices.Sorted(maps.Keys(l.Names)) {
		name(local, l.Names[local])
	}
}

func expandCall(f *tfdir.Folder, c lockCall, dir string) {
	pos := c.At.in(dir)
	call := c.expand("module."+c.Name, pos)
	f.Calls.Put(call)
	if c.Source == "" {
		reason := "the source of " + call.Address + " is computed, so the module lock cannot hold it"
		f.Targets[call.Address] = &tfdir.Target{
			Written: tfdir.Written{Name: call.Address, Pos: pos},
			Gap:     &diag.Gap{Kind: diag.NotEvaluated, Pos: pos, Reason: reason, Hint: "pass --online"},
		}
	} else if f.Targets[call.Address] = tfdir.Resolve(call, f.Release,
		tfdir.ConstantOnly); f.Targets[call.Address].Fault != nil {
		f.Faults = append(f.Faults, *f.Targets[call.Address].Fault)
	}
}

func (c lockCall) expand(address string, pos diag.Span) tffile.Call {
	_, name, _ := strings.Cut(address, ".")
	return tffile.Call{
		Declaration: tffile.Declaration{Address: address, Pos: pos}, Name: name,
		Source: recordedExpression(c.Source, pos), Version: recordedExpression(c.Version, pos),
		Arguments: map[string]*tffile.Expression{}, Recorded: true,
	}
}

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

func since(minor int) feature.Since { return feature.Since{Terraform: minor, Tofu: minor} }
