package gather

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// showEnv lets the remedies of some resolved roots repeat each --env NAME=VALUE that they need, and that is no
// credential.
func (g *Gatherer) showEnv(roots []*facts.Root) {
	if len(g.flags.Env) == 0 {
		return
	}
	shown := map[string]bool{"TG_SOURCE_MAP": true, "TG_SOURCE": true} // Terragrunt reads these unasked
	var sources []string
	for _, r := range roots {
		if r.Kind != facts.TerragruntUnit {
			continue
		}
		u := g.Finder.Unit(r.Dir)
		for _, name := range u.Variables {
			shown[name] = true
		}
		if u.Source != nil {
			sources = append(sources, u.Source.Given)
		}
		for _, call := range r.Calls {
			sources = append(sources, call.Source.Actual().Written())
		}
	}
	for name, value := range g.flags.Env {
		masks := func(written string) bool {
			return strings.Count(source.Redact(written), value.Text) < strings.Count(written, value.Text)
		}
		if value.Text != "" && (slices.ContainsFunc(sources, masks) || source.HoldsCredentials(value.Text)) {
			shown[name] = false
		}
	}
	rerun := g.opts.rerun(g.flags, shown)
	for _, r := range roots {
		r.Rerun = rerun
	}
}

// ReadsPrivate reports whether private text has a part in a root, so that the engine's own words about it cannot be
// shown.
func (g *Gatherer) ReadsPrivate(r *facts.Root) bool {
	files := []string{r.Lock.Name}
	for _, m := range r.Graph.Modules {
		listing, _ := g.Workspace.List(m.Dir)
		for _, entry := range listing {
			if m.Package == nil && !filename.IsData(entry.Name) {
				files = append(files, entry.Path)
			}
		}
	}
	for _, fault := range r.Graph.Faults {
		files = append(files, fault.Pos.Filename)
	}
	if r.Kind == facts.TerragruntUnit {
		files = append(files, g.Finder.Unit(r.Dir).AllReads()...)
	}
	return r.Graph.ReadsPrivate || slices.ContainsFunc(files, g.Finder.LeadsToPrivate)
}
