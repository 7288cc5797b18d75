package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

// The further statuses of a root and of a module.
const (
	Installed Status = "installed"
	Unchanged Status = "unchanged"
	Left      Status = "left" // to init, as a whole
)

// Result is what has become of each root.
type Result struct {
	Roots       []Root `json:"roots"`
	Diagnostics Log    `json:"diagnostics"`
}

// Root is one root, with the remote modules that it now has.
type Root struct {
	Path    string          `json:"path"`
	Engine  lockfile.Engine `json:"engine"`
	Status  Status          `json:"status"`
	Locked  bool            `json:"locked"` // a module lock has decided its modules
	Modules []Module        `json:"modules"`

	unannounced bool // the config file does not say that the pipeline runs this command
}

// Module is one folder in a root's .terraform/modules.
type Module struct {
	Key     string `json:"key"`
	Source  string `json:"source"`
	Version string `json:"version,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Status  Status `json:"status"`

	name string // of the package, for the table
}

func newResult(jobs []*job, log Log) *Result {
	result := &Result{Roots: []Root{}, Diagnostics: log}
	for _, j := range jobs {
		result.Roots = append(result.Roots, j.result())
		result.Diagnostics = append(result.Diagnostics, j.log...)
	}
	result.Diagnostics = result.Diagnostics.Merged()
	return result
}

func (j *job) result() Root {
	lock, _ := j.g.Graphs.ModuleLock(j.root.Dir) // a damaged module lock has already ended the run
	root := Root{Path: j.root.Path(), Engine: j.root.Engine.Name, Status: j.log.Worst(), Modules: []Module{}}
	root.Locked, root.unannounced = lock.Content != nil, !j.root.LockedModules
	switch {
	case root.Status != "":
		return root
	case j.layout == nil:
		root.Status, root.Locked = Left, false
		return root
	}
	statusOf := map[bool]Status{true: Installed, false: Unchanged}
	root.Status = statusOf[len(j.written) > 0]
	for _, p := range j.layout.Packages {
		pkg := p.Call.Target.Package
		m := Module{p.Key, p.Call.Source.String(), pkg.Version, pkg.Commit, statusOf[j.written[p.Key]], pkg.Name}
		if commit, tag := p.Call.Commit(); commit != "" {
			m.name = strings.Replace(m.name, "@"+commit, "@"+text.Tagged(commit, tag), 1)
		} else if pkg.Version == "" && pkg.Commit != "" {
			m.name += " at " + pkg.Commit
		}
		root.Modules = append(root.Modules, m)
	}
	return root
}

// Draw lists each package that was installed with its roots, and then the diagnostics and a summary.
func (r *Result) Draw(page *screen.Page) {
	type use struct{ name, root string }
	var uses []use
	var names []string
	for _, root := range r.Roots {
		for _, m := range root.Modules {
			if m.Status == Installed {
				uses, names = append(uses, use{m.name, root.Path}), append(names, m.name)
			}
		}
	}
	shorten := text.CommitShortener(text.ShortCommit, text.Distinct(names)...)
	edit.DrawChanges(page, text.GroupBy(uses, func(u use) string { return u.name }), func(alike []use) {
		var roots []string
		for _, u := range alike {
			roots = append(roots, u.root)
		}
		page.Wrap("  ", screen.Span{Text: "installed " + shorten(alike[0].name)}, edit.InRoots(text.Distinct(roots)))
	})
	r.Diagnostics.Draw(page)
	page.Prose(screen.Span{Style: screen.Bold, Text: r.summary()})
	switch {
	case slices.ContainsFunc(r.Roots, func(root Root) bool { return !root.Locked && len(root.Modules) > 0 }):
		page.Next("lockaudit lock-modules", "with no module lock, another machine may get other modules")
	case slices.ContainsFunc(r.Roots, func(root Root) bool { return root.unannounced && root.Status == Installed }):
		page.Linef(`If CI runs this too, set modules = "locked" in %s, so that audits judge these modules.`,
			config.Name)
	}
}

// summary counts the roots by what has become of them.
func (r *Result) summary() string {
	if len(r.Roots) == 0 {
		return "There is no root to install modules in, only libraries (--root takes a folder as a root)."
	}
	count := map[Status]int{}
	var engines []string
	for _, root := range r.Roots {
		engines = append(engines, root.Engine.Title())
		count[root.Status]++
	}
	parts := []string{fmt.Sprintf("%d installed", count[Installed]), fmt.Sprintf("%d unchanged", count[Unchanged])}
	if count[Left] > 0 {
		parts = append(parts, fmt.Sprintf("%d left to init", count[Left]))
	}
	if failed := count[Unwritten] + count[Refused] + count[Unanswered]; failed > 0 {
		parts = append(parts, fmt.Sprintf("%d not installed", failed))
	}
	return text.Count(len(r.Roots), "root") + ": " + strings.Join(parts, ", ") + ", for " +
		text.Join(text.Distinct(engines)) + "."
}
