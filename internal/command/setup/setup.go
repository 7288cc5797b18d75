// Package setup writes the files that a repository needs to start with: a config file that holds what the repository
// shows, and a CI job. It never changes a file that exists.
package setup

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/proof"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/edit"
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

// NewPlan plans the files for the repository that g was opened for, and writes nothing. g should be offline, since the
// settings do not depend on remote modules.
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

// configFiles returns the config files that exist already. Those below the top count too, since a new one at the top
// would put them out of use.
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

// workingDirectory returns the folder, from the top, in which CI must run lockaudit. That is the folder of the config
// file if a single one covers every root, and otherwise the top.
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

// addConfig plans a new config file. It tries the chosen versions first, and leaves out those that would make a root
// fail. Libraries and templates count only where there is nothing else.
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
	s := settings{platforms: platforms, writable: chooseWritable(g, p.top, roots), toDo: gapsToDo(roots)}
	choices := chooseEngines(p.ws, p.top, roots)
	for {
		s.engines = arrangeEngines(p.top, choices)
		failing, err := p.failingRoots(ctx, g, roots, s, choices)
		if err != nil {
			return err
		}
		remaining := dropVersions(choices, failing)
		if slices.Equal(remaining, choices) {
			p.add(config.Name, s.file(), s.remarks()...)
			return nil
		}
		choices = remaining
	}
}

// failingRoots returns the folders of the roots that would gain an error from the engine versions in some settings.
// It compares those settings with the same ones without versions, since an error that comes from the engine or the
// platforms alone is one that CI has too.
func (p *Plan) failingRoots(
	ctx context.Context, g *gather.Gatherer, roots []*facts.Root, s settings, choices []engineChoice,
) (map[string]bool, error) {
	name := path.Join(p.top, config.Name)
	withoutVersions := s
	withoutVersions.engines = arrangeEngines(p.top, enginesOnly(choices))
	patch := workspace.NewPatch()
	patch.PutContent(name, []byte(withoutVersions.file()))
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
		if choices[i].hasVersion() {
			claim.Plan.ExpectEngine(r, choices[i].version)
		}
	}
	outcome, err := proof.Check(ctx, g, claim)
	if err != nil {
		return nil, err
	}
	failing := map[string]bool{}
	for _, o := range outcome.Diagnostics {
		failing[o.Root.Dir] = failing[o.Root.Dir] || o.Unmendable
	}
	return failing, nil
}

// add plans a new file, by its path from the top. If something has that name already, it is left as it is.
func (p *Plan) add(name, content string, remarks ...string) {
	full := path.Join(p.top, name)
	if p.ws.Has(path.Dir(full), path.Base(full)) {
		p.leave(full)
		return
	}
	created := safewrite.Edit{Path: p.ws.Disk.Path(full), New: []byte(content)}
	file := File{Path: p.ws.Show(full), Status: Written, Remarks: remarks, diff: edit.Diff(name, created)}
	p.edits = append(p.edits, created)
	p.result.Files = append(p.result.Files, file)
}

// leave notes in the result that a file exists, and so is not written.
func (p *Plan) leave(name string, remarks ...string) {
	p.result.Files = append(p.result.Files, File{Path: p.ws.Show(name), Status: Left, Remarks: remarks})
}

// Preview returns the result of a dry run, which shows the files as a patch.
func (p *Plan) Preview() *Result {
	files := slices.Clone(p.result.Files)
	for i := range files {
		files[i].Diff = files[i].diff
	}
	return &Result{DryRun: true, Files: files}
}

// Write writes all the planned files, or none.
func (p *Plan) Write(ctx context.Context, tree *safewrite.Tree) (*Result, error) {
	if err := tree.Apply(ctx, p.edits...); err != nil {
		return nil, fmt.Errorf("nothing was written: %w", err)
	}
	return &p.result, nil
}
