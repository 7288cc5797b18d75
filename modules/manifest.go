package modules

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// installKey is the name under which init records a call: the names of the calls from the root, joined by dots.
type installKey string

const (
	rootKey installKey = ""
	// Nothing is installed for the call or below it, so all such calls to a folder can share one Module.
	noKey installKey = "-"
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

// manifest is modules.json, the list of what init has installed. Its zero value lists nothing.
type manifest struct {
	tree      *workspace.Tree
	dir       string // the folder that holds the file and the modules
	entries   map[installKey]manifestEntry
	downloads map[installKey]bool // the keys with a remote module at or below them
}

type manifestEntry struct {
	Key                  installKey
	Source, Version, Dir string
}

func readManifest(t *workspace.Tree, dataDir string) (manifest, []diag.Diagnostic) {
	name := path.Join(dataDir, "modules", "modules.json")
	src, err := t.Read(name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0 {
		return manifest{}, nil
	}
	var content struct{ Modules []manifestEntry }
	problem := &diag.Diagnostic{Pos: diag.Start(name), Message: fmt.Sprint(err)}
	if err == nil {
		problem = syntax.DecodeJSON(name, src, &content)
	}
	if problem != nil {
		return manifest{}, []diag.Diagnostic{{
			Pos:           problem.Pos,
			Message:       "the list of installed modules is damaged",
			Hint:          "delete it, and run init again",
			QuotesNothing: true,
		}}
	}
	m := manifest{t, path.Dir(name), map[installKey]manifestEntry{}, map[installKey]bool{}}
	for _, i := range content.Modules {
		m.entries[i.Key] = i
		if _, local := source.ParseLocal(i.Source); local {
			continue
		}
		for key := string(i.Key); key != ""; key = key[:max(strings.LastIndex(key, "."), 0)] {
			m.downloads[installKey(key)] = true
		}
	}
	return m, nil
}

// keyIfInstalled returns key if anything is installed at or below it, and otherwise noKey.
func (m manifest) keyIfInstalled(key installKey) installKey {
	if m.downloads[key] {
		return key
	}
	return noKey
}

// hasSameSource reports whether a call was installed from the source that it has now.
func (m manifest) hasSameSource(e edge, engine lockfile.Engine) bool {
	i, listed := m.entries[e.key]
	if !listed {
		return false
	}
	installed, err := source.Parse(i.Source, engine)
	return err == nil && installed.Normal() == e.Source.Actual().Normal()
}

// find returns where init has put a remote module, if init would leave it there.
// If init would replace it, outdated says what is installed.
func (m manifest) find(e edge, workDir string, engine lockfile.Engine) (_ place, outdated string) {
	i, listed := m.entries[e.key]
	switch dir := workspace.Join(workDir, strings.ReplaceAll(i.Dir, `\`, "/")); {
	case !listed:
	case !m.hasSameSource(e, engine):
		outdated = i.describeSource(e.Source, engine)
	case !i.satisfies(e.target.Allowed):
		outdated = "version " + i.Version
	case m.tree.IsDir(dir):
		return place{dir, &Package{Version: i.Version, Dir: m.packageDir(e.key, dir)}}, ""
	}
	return place{}, outdated
}

// describeSource returns the installed source if it is only another version of a call's own.
// init has written down its variables' values, so any other may hold a secret.
func (i manifestEntry) describeSource(written source.Ref, engine lockfile.Engine) string {
	installed, err := source.Parse(i.Source, engine)
	if err != nil || written.Computed() || installed.Origin() != written.Parsed().Origin() {
		return "another source"
	}
	return source.Redact(i.Source)
}

func (i manifestEntry) satisfies(allowed *constraint.Constraint) bool {
	if allowed == nil || i.Version == "" {
		return true
	}
	v, err := constraint.ParseVersion(i.Version)
	return err == nil && allowed.Bounds(v)
}

// packageDir returns the top of the download that holds dir, which may be a subfolder of it.
func (m manifest) packageDir(key installKey, dir string) string {
	if top := path.Join(m.dir, string(key)); workspace.Within(top, dir) {
		dir = top
	}
	if resolved, err := m.tree.Real(dir); err == nil {
		return resolved
	}
	return dir
}
