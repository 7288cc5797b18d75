package modules

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// installKey is the name under which init records a call: the names of the calls from the root, joined by dots.
type installKey string

const (
	rootKey installKey = ""
	noKey   installKey = "-" // nothing is installed here or below, so such calls can share one Module
)

func (k installKey) child(name string) installKey {
	switch k {
	case noKey:
		return noKey
	case rootKey:
		return installKey(name)
	}
	return k + "." + installKey(name)
}

// manifest is modules.json, the list of what init has installed.
type manifest struct {
	records   map[installKey]record
	downloads map[installKey]bool // the keys with a remote module at or below them
}

type record struct {
	Key                  installKey
	Source, Version, Dir string
}

func (m manifest) record(key installKey) (record, bool) {
	r, ok := m.records[key]
	return r, ok
}

func (m manifest) relevant(key installKey) installKey {
	if m.downloads[key] {
		return key
	}
	return noKey
}

func (r record) from(s Source, rel release) bool {
	recorded, err := source.Parse(r.Source, rel.engine)
	return err == nil && recorded.Normal() == s.parsed().Normal()
}

func (r record) fits(allowed *constraint.Constraint) bool {
	if allowed == nil || r.Version == "" {
		return true
	}
	v, err := constraint.ParseVersion(r.Version)
	return err == nil && allowed.Bounds(v)
}

func (w *walk) readManifest(root *Module) {
	name := path.Join(w.opts.DataDir, "modules", "modules.json")
	src, err := w.tree.Read(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0 {
		return
	}
	var content struct{ Modules []record }
	problem := &syntax.Problem{Pos: syntax.Start(name), Message: fmt.Sprint(err)}
	if err == nil {
		problem = syntax.DecodeJSON(name, src, &content)
	}
	if problem != nil {
		w.fault(root, Fault{Pos: problem.Pos, Message: "the list of installed modules is damaged: " + problem.Message, Hint: "delete it, and run init again"})
		return
	}
	w.manifest = manifest{map[installKey]record{}, map[installKey]bool{}}
	for _, r := range content.Modules {
		w.manifest.records[r.Key] = r
		if _, local := source.ParseLocal(r.Source); local {
			continue
		}
		for key := string(r.Key); key != ""; key = key[:max(strings.LastIndex(key, "."), 0)] {
			w.manifest.downloads[installKey(key)] = true
		}
	}
}

// installed returns the folder where init has put a remote module, if init would leave it there.
func (w *walk) installed(e edge) (pkg *Package, dir string) {
	r, recorded := w.manifest.record(e.key)
	dir = workspace.Join(w.workDir, strings.ReplaceAll(r.Dir, `\`, "/"))
	outdated := ""
	switch {
	case recorded && !r.from(e.source, w.release):
		outdated = source.Redact(r.Source)
	case recorded && !r.fits(e.allowed):
		outdated = "version " + r.Version
	case recorded && w.tree.IsDir(dir):
		return &Package{Version: r.Version, Dir: w.packageDir(e.key, dir)}, dir
	}
	if !workspace.Mounted(e.from.dir) { // else the caller is not the one that was installed
		e.call.Outdated = outdated
	}
	return nil, ""
}

// packageDir returns the top of the download that holds dir, which may be a subfolder of it.
func (w *walk) packageDir(key installKey, dir string) string {
	if top := path.Join(w.opts.DataDir, "modules", string(key)); workspace.Within(top, dir) {
		dir = top
	}
	if resolved, err := w.tree.Real(dir); err == nil {
		return resolved
	}
	return dir
}
