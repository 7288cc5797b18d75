package install

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// job is the work on one root.
type job struct {
	g     *gather.Gatherer
	clean func() *gather.Gatherer // of the same files as a clean checkout has them
	root  *facts.Root

	log     Log
	layout  *modules.Layout // nil unless the root is to be installed
	written map[string]bool // by key
}

// plan works out the root's layout, and reports whether nothing stands in the way of writing it.
func (j *job) plan(ctx context.Context) bool {
	r := j.root
	if r.Kind.Assembled() {
		reason := fmt.Sprintf("%s are left to init, since %s assembles them", text.Plural(2, r.Kind.Noun), r.Kind.Tool)
		j.log.Add(Warning, r, report.Location{}, reason, "lockaudit --online tells whether their modules have changed")
		return false
	}
	if r.Unread != nil {
		j.log.Add(Warning, r, r.Unread.Location, "left to init: "+r.Unread.Reason, r.Unread.Remedy)
		return false
	}
	for _, f := range r.Graph.Faults {
		remedy := cmp.Or(f.Hint, edit.SeeCheckRemedy)
		if pkg := f.Module.Package; pkg != nil && pkg.From == modules.Installed {
			remedy = "the installed module may be damaged, so delete .terraform/modules and run this again"
		}
		j.log.Add(Refused, r, r.Site(f.Module, f.Pos).Own, f.Message, remedy)
	}
	for _, gap := range r.Graph.Gaps {
		j.logGap(gap)
	}
	j.vetCalls(ctx)
	if j.log.Worst() != "" {
		return false
	}
	var err error
	j.layout, err = r.Graph.Layout(r.DataDir, j.spell)
	if err != nil {
		j.log.Add(Refused, r, report.Location{}, err.Error(), "look for modules that each call the next one many times")
	}
	return err == nil
}

// logGap logs a part of the root that was not seen. With a module lock, no call may be left to float unless lockaudit
// could never install it.
func (j *job) logGap(gap modules.Gap) {
	r := j.root
	lock, _ := j.g.Graphs.ModuleLock(r.Dir) // a damaged module lock has already ended the run
	at := r.Site(gap.Module, gap.Pos).Own
	switch {
	case gap.Kind == diag.NotFetched || gap.BeyondLimit:
		j.log.Add(Unanswered, r, at, gap.Reason, gap.Hint)
	case gap.ForbiddenByPolicy: // vetCalls names the rule
	case gap.NotRecorded || gap.OtherEngine:
		remedy := "run " + gap.Hint + ", and commit " + modules.LockName
		if personal := j.clean().PersonalInputs(r); personal != "" {
			remedy += "; it records no call that depends on " + personal
		}
		j.log.Add(Refused, r, at, gap.Reason, remedy)
	case gap.Kind == diag.NotEvaluated && lock.Content != nil:
		remedy := cmp.Or(gap.Hint, "give it the values that init gets")
		j.log.Add(Refused, r, at, "the module lock cannot bind a call that is not known: "+gap.Reason, remedy)
	default:
		remedy := cmp.Or(gap.Hint, "let init reach that source, and pin it there")
		j.log.Add(Warning, r, at, "left to init: "+gap.Reason, remedy)
	}
}

// vetCalls logs what the policy has against the root's modules.
func (j *job) vetCalls(ctx context.Context) {
	if j.g.Vetter.HasNoPolicy() {
		return
	}
	callsOnly := *j.root
	callsOnly.Providers = nil
	for _, v := range j.g.Vetter.Root(ctx, &callsOnly).Violations {
		if !v.Ignored {
			j.log.AddViolation(j.g, j.root, v.Place(j.root), v.Violation)
		}
	}
}

// spell returns the path by which the engine finds a folder: from the root, unless it lies in an absolute TF_DATA_DIR.
func (j *job) spell(dir string) string {
	if hasAbsoluteDataDir() && workspace.Within(j.root.DataDir, dir) {
		return filepath.ToSlash(j.g.Workspace.Disk.Path(dir))
	}
	return workspace.Rel(j.root.Dir, dir)
}

func hasAbsoluteDataDir() bool { return filepath.IsAbs(os.Getenv("TF_DATA_DIR")) }

// write puts the layout on the disk.
func (j *job) write(ctx context.Context) {
	r, ws := j.root, j.g.Workspace
	dir := path.Join(r.DataDir, filename.ModulesDir)
	// A pull request could add such a link in order to choose which folders are replaced.
	link := safewrite.FirstLink(ws.Disk.Path(r.Dir), workspace.Rel(r.Dir, dir))
	if link != "" && !hasAbsoluteDataDir() && j.layout.Manifest != nil {
		reason := ws.Show(workspace.Name(link)) + " is a link, and modules are not installed through one"
		j.log.Add(Refused, r, report.Location{}, reason, "remove it, or name the folder with an absolute TF_DATA_DIR")
		return
	}
	var err error
	j.written, err = WriteLayout(ctx, ws.Disk.Path(r.DataDir), j.layout)
	if err != nil && !diag.Is(err, diag.Refused) {
		const format = "the data folder cannot be written: %v"
		err = diag.Unwritable.Errorf(safewrite.Remedy(err), format, safewrite.Cause(err))
	}
	if err != nil {
		j.log.AddError(r, report.Location{}, err)
	}
	for _, p := range j.layout.Packages {
		if j.written[p.Key] {
			j.warnOfLinks(p)
		}
	}
}

// warnOfLinks names those links of a package that have become plain files.
func (j *job) warnOfLinks(p modules.PackageFolder) {
	links := unpack.Links(p.Archive)
	maps.DeleteFunc(links, func(_ string, l unpack.Link) bool { return l.StaysInside })
	if len(links) > 0 {
		reason := fmt.Sprintf("%s has links that may lead out of it, which are installed as plain files: %s",
			p.Call.Target.Package.Name, text.Some(slices.Sorted(maps.Keys(links)), 3))
		at := j.root.Site(p.Call.Caller, p.Call.Pos).Own
		j.log.Add(Warning, j.root, at, reason, "tell whoever publishes that module")
	}
}
