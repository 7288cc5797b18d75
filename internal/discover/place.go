package discover

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// The usual names of folders that hold something other than roots.
var (
	exampleNames  = []string{"example", "examples", "sample", "samples", "fixture", "fixtures", "testdata"}
	testNames     = []string{"test", "tests"}
	scaffoldNames = []string{"template", "templates", "scaffold", "scaffolds", "skeleton", "skeletons", "boilerplate"}
)

// place is what the names on a folder's path in its repository suggest.
type place struct {
	inModules bool
	scaffold  string // the folder that holds it and is kept to be copied as a whole, or ""
	examples  string // the outermost folder of examples or tests that holds it, or ""
	named     string // the innermost folder whose name has suggested any of those, or ""
}

// isPlain reports whether no name on the path speaks against a root.
func (p place) isPlain() bool { return p.named == "" }

// plainName returns a folder's name without what only makes it stand out, as in _Template.
func plainName(name string) string { return strings.TrimLeft(strings.ToLower(name), "_.") }

// placeOf reads the path from top to a folder. Under the name test, a folder with a backend is an environment, unless
// it lies in the module that it tests.
func placeOf(top string, f *Folder) (p place) {
	callsAbove := slices.ContainsFunc(f.Calls, func(called string) bool {
		return called != f.Dir && workspace.Within(called, f.Dir)
	})
	dir := top
	for name := range strings.SplitSeq(workspace.Rel(top, f.Dir), "/") {
		dir = path.Join(dir, name)
		name = plainName(name)
		isTest := slices.Contains(testNames, name) && (!f.Backend || p.inModules || callsAbove)
		switch {
		case name == "modules":
			p.inModules = true
		case slices.Contains(scaffoldNames, name):
			first, _, _ := strings.Cut(workspace.Rel(dir, f.Dir), "/")
			p.scaffold = path.Join(dir, first)
		case isTest || slices.Contains(exampleNames, name):
			p.examples = cmp.Or(p.examples, dir)
		default:
			continue
		}
		p.named = dir
	}
	return p
}

// liesBesideLikeRoots reports whether a root beside the folder has the same shape. That reveals an environment which is
// only named like something else, as envs/test is beside envs/dev and test/eu beside prod/eu, and a new one that has no
// lock file yet.
func (c candidate) liesBesideLikeRoots() bool {
	if c.called || c.unit != nil || c.Dir == c.layout.top || c.looksLikeRoot() {
		return false
	}
	differing := c.Dir
	if slices.Contains(testNames, plainName(path.Base(c.place.named))) {
		differing = c.place.named // the other names hold all kinds of things, so examples/vpc is nothing like live/vpc
	}
	shape := c.layout.shapeOf(c.Folder)
	return shape != "" && c.layout.shapesAround(peers{path.Dir(differing), workspace.Rel(differing, c.Dir)})[shape]
}

// looksLikeRoot reports whether a folder's own files and its path are those of a root.
func (f *Folder) looksLikeRoot() bool {
	return f.place.isPlain() && f.unit == nil && (f.hasLock || f.Backend || f.Providers)
}

// peers stands for the folders PARENT/*/BELOW.
type peers struct{ parent, below string }

// shapesAround returns the shapes of those among some folders that look like roots, and that nothing else uses.
func (l *layout) shapesAround(p peers) map[string]bool {
	return l.shapes.Get(p, func() map[string]bool {
		shapes := map[string]bool{}
		listing, _ := l.finder.ws.List(p.parent)
		for _, e := range listing {
			dir := path.Join(e.Path, p.below)
			if !e.Type.IsDir() || filename.IsSkipped(e.Name) || l.isCalled(dir) || l.uses.templates[dir] {
				continue
			}
			if peer := l.finder.Folder(dir); peer.looksLikeRoot() && peer.statedRole != pipeline.Library {
				shapes[l.shapeOf(peer)] = true
			}
		}
		return shapes
	})
}

// shapeOf returns what the environments of one system have in common: whether they have a backend, or else providers,
// whether git ignores their lock files, and the local modules that they call, or else the names of their files.
// It is "" for a folder that shows too little.
func (l *layout) shapeOf(f *Folder) string {
	parts := text.Distinct(f.Calls)
	if len(parts) == 0 && (f.Backend || f.Providers) {
		for _, ref := range l.finder.loader.Files().List(f.Dir, filename.Config) {
			parts = append(parts, ref.Base)
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return fmt.Sprintf("%t %t %t %q", f.Backend, f.Backend || f.Providers, l.ignoresLock(f), parts)
}
