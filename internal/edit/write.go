package edit

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// LockRepositories keeps other runs from writing to the repositories that a request is about. If another run has them,
// it calls waiting and waits. Call it before a gatherer is opened, since a gatherer remembers what it has read.
func LockRepositories(
	ctx context.Context, workDir string, req discover.Request, waiting func(),
) (*safewrite.Tree, error) {
	ws, err := workspace.At(workspace.DiskOf(workDir), workDir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, top := range Repositories(ws, req) {
		paths = append(paths, ws.Disk.Path(top))
	}
	return safewrite.Lock(ctx, paths, waiting)
}

// Tops are the top folders of repositories.
type Tops []string

// Repositories returns the repositories that a request is about, which are all that a command may write to.
func Repositories(ws *workspace.Workspace, req discover.Request) Tops { return req.Tops(ws) }

// CheckWritable returns an error if a file must not be written: it is a link, or lies in .git or in no repository.
// The caller must have followed the links in the name, so that any which is left is broken.
func (tops Tops) CheckWritable(ws *workspace.Workspace, name string) error {
	if target, _ := ws.ReadLink(name); target != "" {
		return safewrite.ErrLink
	}
	inside := func(top string) bool { return workspace.Within(top, name) && !workspace.InGitDir(top, name) }
	if !slices.ContainsFunc(tops, inside) {
		return safewrite.ErrOutside
	}
	return nil
}

// ExplainWriteError returns the cause of a failed write, without the file's path, and a remedy for it.
func ExplainWriteError(err error) (cause, remedy string) {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	switch {
	case errors.Is(err, safewrite.ErrChanged):
		remedy = "run it again"
	case errors.Is(err, safewrite.ErrLink):
		remedy = "point the link at a lock file, or check out the folder that it leads to"
	case errors.Is(err, safewrite.ErrOutside):
		remedy = "keep the file inside the repository; where there is no .git, run lockaudit from a folder that " +
			"holds the file too"
	default:
		remedy = safewrite.Remedy(err)
	}
	return err.Error(), remedy
}

// Diff returns an edit as a patch for git apply or patch -p1. name is the file's path in that patch.
func Diff(name string, e safewrite.Edit) string {
	if strings.Contains(name, " ") {
		name += "\t" // without the tab, patch would end the name at the space
	}
	from := "a/" + name
	if e.Old == nil {
		from = "/dev/null"
	}
	// The patch applies only if it takes the byte order mark away too.
	mark := e.Old[:len(e.Old)-len(syntax.TrimBOM(e.Old))]
	return udiff.Unified(from, "b/"+name, string(mark)+string(syntax.Decode(e.Old)), string(e.New))
}
