package modlock

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Outline returns what a record keeps of the module in dir, which is a folder of the package at top.
// [Folder.AddCall] adds its calls.
func Outline(f *tfdir.Folder, top, dir string) *Folder {
	l := &Folder{Path: workspace.Rel(top, dir), Since: f.FirstMinor}
	for _, c := range f.RequiredVersion {
		l.Engines = append(l.Engines, lockEngine{c.Text, positionOf(dir, c.Pos)})
	}
	for _, need := range f.Requirements {
		l.Providers = append(l.Providers, lockProvider{
			Source:  need.Provider.Short(f.Release.Engine),
			Version: need.Version.Text,
			Implied: need.Origin == tfdir.Implied,
			At:      positionOf(dir, need.Version.Pos),
		})
	}
	l.outlineProviderNames(f)
	return l
}

// AddCall records a call of the module in dir. The source is empty for a call that is computed.
func (l *Folder) AddCall(dir, address string, pos diag.Span, source, version string) {
	l.Calls = append(l.Calls, lockCall{strings.TrimPrefix(address, "module."), source, version, positionOf(dir, pos)})
}

// outlineProviderNames keeps what is needed to check the providers that a caller passes to the module.
func (l *Folder) outlineProviderNames(f *tfdir.Folder) {
	l.Configures = f.ConfiguresAnyProvider()
	types := map[string]int{}
	for _, entry := range f.Entries.Items {
		types[f.ProviderOf(entry.Address).Type]++
	}
	for _, entry := range f.Entries.Items {
		if provider := f.ProviderOf(entry.Address); provider.Type != entry.Address || types[provider.Type] > 1 {
			if l.Names == nil {
				l.Names = map[string]string{}
			}
			l.Names[entry.Address] = provider.Short(f.Release.Engine)
		}
		for _, alias := range entry.Aliases {
			if _, own := f.Providers.Get("provider." + alias); !own {
				l.Aliases = append(l.Aliases, alias)
			}
		}
	}
}
