package modules

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/tree"
)

func (w *walk) follow(e edge) {
	switch {
	case e.fault != nil:
		w.fault(e.from.module, *e.fault)
	case e.gap != nil:
		w.gap(e.from.module, *e.gap)
	case e.source.Kind == Local:
		w.followLocal(e)
	case e.source.Kind == File && !archive.MatchString(e.source.address):
		w.enter(e, absoluteDir(e.source), e.from.module.Package) // init links to it, so it is always current
	default:
		w.followRemote(e)
	}
}

var archive = regexp.MustCompile(`\.(zip|tar|t?gz|tbz2|bz2|t?xz|t?zst)$`)

func absoluteDir(s Source) string {
	return path.Join(tree.Name(strings.TrimPrefix(s.address, "file://")), s.subdir)
}

func (w *walk) followLocal(e edge) {
	if r, ok := w.manifest.record(e.key); !ok || !r.from(e.source, w.release) {
		e.key = noKey // init forgets what was installed below a call that has changed
	}
	pkg := e.from.module.Package
	if key, inside := w.insidePackage(e); inside {
		if pkg = w.packages[key]; pkg == nil {
			w.unseen(e, fmt.Sprintf("%s lies inside the remote module %s, which is not installed", e.call.Name, key))
			return
		}
	}
	w.enter(e, path.Join(e.from.dir, e.source.address), pkg)
}

// insidePackage recognises a source such as ./.terraform/modules/KEY/x, which is local in form only.
func (w *walk) insidePackage(e edge) (key string, ok bool) {
	if e.source.Kind != Local {
		return "", false
	}
	_, rest, ok := strings.Cut("/"+e.source.address, "/.terraform/modules/")
	key, _, _ = strings.Cut(rest, "/")
	return key, ok
}

func (w *walk) unseen(e edge, reason string) {
	w.gap(e.from.module, Gap{Kind: NotInstalled, Pos: e.call.Pos, Reason: reason})
}
