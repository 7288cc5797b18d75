// Package setup writes the files that a repository needs to start with: a config file that holds what the repository
// shows, and a CI job. It never changes a file that exists.
package setup

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Options says what to set up.
type Options struct {
	Forge  Forge  // whose CI gets a job; empty for none
	Source Source // where that job gets lockaudit

	Platforms []platform.Platform // as a flag names them, or nil
	Registry  *gather.Gatherer    // is asked which platforms the hashes are for; nil offline
}

// Plan is the files to write, and those that are left as they are.
type Plan struct {
	ws     *workspace.Workspace
	top    string
	edits  []safewrite.Edit
	result Result
}

// NewPlan looks at the repository that g was opened for. g should be offline, since the settings do not depend on
// remote modules.
func NewPlan(ctx context.Context, g *gather.Gatherer, opts Options) (*Plan, error) {
	g = g.Clean()
	roots, err := g.Roots(ctx)
	if err != nil {
		return nil, err
	}
	p := &Plan{ws: g.Workspace, top: g.Workspace.Top(g.Workspace.Dir)}
	p.result.Next = "lockaudit"
	if opts.Registry != nil {
		p.result.Next += " --online"
	}
	existing := p.configFiles(roots)
	for _, name := range existing {
		p.leave(name)
	}
	if len(existing) == 0 {
		if err := p.addConfig(ctx, g, roots, opts); err != nil {
			return nil, err
		}
	}
	if opts.Forge != "" {
		p.addJob(opts.Forge, opts.Source, p.workingDirectory(existing, roots))
	}
	return p, nil
}

// configFiles returns the config files that are there already. A new one at the top would put those below it out of
// use.
func (p *Plan) configFiles(roots []*facts.Root) []string {
	if p.ws.Has(p.top, config.Name) {
		return []string{path.Join(p.top, config.Name)}
	}
	var names []string
	for _, r := range roots {
		if name := config.Nearest(p.ws, r.Dir); name != "" {
			names = append(names, name)
		}
	}
	return text.Distinct(names)
}

// workingDirectory returns where CI must run lockaudit to read the one config file that covers every root, relative to
// the top.
func (p *Plan) workingDirectory(configs []string, roots []*facts.Root) string {
	if len(configs) != 1 {
		return "."
	}
	dir := path.Dir(configs[0])
	if slices.ContainsFunc(roots, func(r *facts.Root) bool { return !r.Library && !workspace.Within(dir, r.Dir) }) {
		return "."
	}
	return workspace.Rel(p.top, dir)
}

func (p *Plan) addConfig(ctx context.Context, g *gather.Gatherer, all []*facts.Root, opts Options) error {
	roots := slices.DeleteFunc(slices.Clone(all), func(r *facts.Root) bool {
		return r.Library || r.Kind == facts.Template
	})
	if len(roots) == 0 {
		roots = all
	}
	platforms, err := choosePlatforms(ctx, roots, opts)
	if err != nil {
		return err
	}
	s, choices := settings{platforms: platforms, open: openQuestions(roots)}, chooseEngines(p.ws, p.top, roots)
	for {
		s.engines = arrange(p.top, choices)
		harmed, err := p.prove(ctx, g, roots, s, choices)
		if err != nil {
			return err
		}
		if !withdraw(choices, harmed) {
			p.add(config.Name, s.file(), s.remarks()...)
			return nil
		}
	}
}

// prove returns the folders of the roots that would fail for the version which some settings give them.
// Whatever the engine and the platforms bring to light is true of CI, so both sides of the proof have those.
func (p *Plan) prove(
	ctx context.Context, g *gather.Gatherer, roots []*facts.Root, s settings, choices []choice,
) (map[string]bool, error) {
	name, bare := path.Join(p.top, config.Name), s
	bare.engines = arrange(p.top, withoutVersions(choices))
	patch := workspace.NewPatch()
	patch.PutContent(name, []byte(bare.file()))
	g = g.Patched(patch)
	before, err := g.Reread(ctx, roots)
	if err != nil {
		return nil, err
	}
	claim := proof.Claim{
		Edits: []safewrite.Edit{{Path: p.ws.Disk.Path(name), New: []byte(s.file())}},
		Plan:  proof.NewPlan(),
		Roots: before,
	}
	for i, r := range before {
		if choices[i].known() {
			claim.Plan.Engine(r, choices[i].version)
		}
	}
	outcome, err := proof.Check(ctx, g, claim)
	if err != nil {
		return nil, err
	}
	harmed := map[string]bool{}
	for _, o := range outcome.Objections {
		harmed[o.Root.Dir] = harmed[o.Root.Dir] || o.Refuses
	}
	return harmed, nil
}

// add plans a file, by its path from the top, unless something has that name already. It reports whether it did.
func (p *Plan) add(name, content string, remarks ...string) bool {
	full := path.Join(p.top, name)
	if p.ws.Has(path.Dir(full), path.Base(full)) {
		p.leave(full)
		return false
	}
	created := safewrite.Edit{Path: p.ws.Disk.Path(full), New: []byte(content)}
	p.edits = append(p.edits, created)
	p.result.Files = append(p.result.Files,
		File{Path: p.ws.Show(full), Status: Written, Remarks: remarks, diff: edit.Diff(name, created)})
	return true
}

func (p *Plan) leave(name string) {
	p.result.Files = append(p.result.Files, File{Path: p.ws.Show(name), Status: Left})
}

// Preview returns the result of a dry run, which shows the files as a patch.
func (p *Plan) Preview() *Result {
	p.result.DryRun, p.result.Next = true, ""
	for i := range p.result.Files {
		p.result.Files[i].Diff = p.result.Files[i].diff
	}
	return &p.result
}

// Write writes all the planned files, or none.
func (p *Plan) Write(ctx context.Context, tree *safewrite.Tree) (*Result, error) {
	if err := tree.Apply(ctx, p.edits...); err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	return &p.result, nil
}
