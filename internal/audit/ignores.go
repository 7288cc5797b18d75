package audit

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// commented collects, as they are read, the few files that may hold an ignore comment.
type commented struct {
	mu      sync.Mutex
	sources map[string][]byte
}

var takesComments = regexp.MustCompile(`\.(tf|tofu|tfvars|hcl|gitignore)$`)

func (c *commented) watch(name string, src []byte) {
	if config.MayIgnore(src) && takesComments.MatchString(name) && path.Base(name) != config.Name && !downloaded(name) {
		c.mu.Lock()
		defer c.mu.Unlock()
		if c.sources == nil {
			c.sources = map[string][]byte{}
		}
		c.sources[name] = src
	}
}

// downloaded matters because the author of a remote module has no say in what is reported.
func downloaded(name string) bool {
	return workspace.Mounted(name) || slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(skipped, part) })
}

// Facts returns what a report is made from. It fails if a comment that ignores a finding is malformed.
func (a *Audit) Facts(now time.Time) (*facts.Run, error) {
	top := a.auditor.top()
	run := &facts.Run{Roots: a.Roots, WorkDir: a.auditor.workDir, Top: top, Severities: a.auditor.config.Severities}
	if a.base != nil {
		run.Base = &facts.Base{Revision: a.auditor.Base, Commit: a.base.commit}
	}
	add := func(ignores []config.Ignore, surveyed func(file string) bool) {
		for _, i := range ignores {
			edited := a.base != nil && a.base.Touches(i.Pos.Filename)
			run.Ignores = append(run.Ignores, facts.Ignore{Ignore: i, Expired: i.Expired(now), Surveyed: surveyed(i.Pos.Filename), Edited: edited})
		}
	}
	add(a.auditor.config.Ignores, func(file string) bool { return a.Covers(path.Dir(file)) || a.Covers(top) })
	comments, err := a.comments()
	add(comments, func(file string) bool {
		return a.Covers(top) || slices.ContainsFunc(a.Roots, func(r *facts.Root) bool { return !r.Library && r.Dir == path.Dir(file) })
	})
	return run, err
}

// comments leaves out the files that were read only to find roots, or that a download has put in the data folder.
func (a *Audit) comments() ([]config.Ignore, error) {
	sources := a.auditor.commented.sources
	if len(sources) == 0 {
		return nil, nil
	}
	used := a.ownFolders()
	var all []config.Ignore
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		// git's patterns and Terragrunt's parent files work from afar.
		afar := path.Base(name) == ".gitignore" || path.Ext(name) == ".hcl" && path.Base(name) != lockfile.Name
		if !used[path.Dir(name)] && (!afar || a.auditor.config.Excludes(name)) {
			continue
		}
		found, err := config.Comments(workspace.Rel(a.auditor.workDir, name), name, sources[name], rules.Names())
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// ownFolders returns those whose files the roots use: the user's own modules, and where their links lead.
func (a *Audit) ownFolders() folderSet {
	t, used, listed := a.auditor.tree, folderSet{}, folderSet{}
	add := func(dir string) {
		if !listed[dir] {
			listing, _ := t.List(dir)
			for _, entry := range listing {
				used[path.Dir(t.RealEntry(entry))] = true
			}
			listed[dir] = true
		}
	}
	for _, r := range a.Roots {
		used[r.Dir], used[path.Join(r.Dir, "tests")] = true, true
		for _, m := range r.Graph.Modules {
			if m.Package == nil {
				add(m.Dir)
			}
		}
	}
	return used
}
