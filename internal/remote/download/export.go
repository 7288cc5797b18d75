package download

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// export returns the module at a commit that a clone has, and caches it. With no commit, the module is empty.
func (c *cloner) export(ctx context.Context, r repository, dir folder, at revision) (m Module, _ error) {
	err := c.inClone(ctx, r, dir, func(ctx context.Context, from clone) (err error) {
		m, err = c.collect(commitKey(r.identity, at.ref, at.depth), func(into *content) error {
			if at.ref == "" {
				return nil
			}
			own, err := from.at(at.ref)
			if err != nil {
				return web.TempFileError(err)
			}
			defer func() { _ = os.RemoveAll(own.path()) }() // or else the end of the run does it
			return exporter{own, into, r.name}.add(ctx, at)
		})
		return err
	})
	m.Commit = at.ref
	return m, err
}

// exporter adds the files of a clone's HEAD to a package, as a checkout has them, without writing them to the disk.
type exporter struct {
	clone
	into *content
	name string // of the repository
}

// add reads the commit through git archive, which applies the same attributes and filters as git checkout.
func (e exporter) add(ctx context.Context, at revision) error {
	makesLinks := sync.OnceValue(func() bool { // on Windows, git may write a link as a file that holds its target
		setting, _ := e.run(ctx, "config", "--type=bool", "core.symlinks")
		return setting != "false"
	})
	read := func(archive io.Reader) error {
		return e.readError(eachInTar(bufio.NewReaderSize(archive, 64<<10), func(h *tar.Header, data io.Reader) error {
			if h.Typeflag != tar.TypeSymlink {
				return e.into.add(h.Name, h.FileInfo().Mode()&archivedMode, h.Size, data)
			}
			mode := fs.FileMode(0o644)
			if makesLinks() {
				mode = fs.ModeSymlink
			}
			return e.into.add(h.Name, mode, int64(len(h.Linkname)), strings.NewReader(h.Linkname))
		}))
	}
	// git applies no attributes to a file that it counts as big, so that size is set to its default.
	args := []string{"-c", "tar.umask=user", "-c", "core.bigFileThreshold=512m", "archive", at.ref + "^{commit}"}
	if err := e.remote.Stream(ctx, string(e.dir), read, args...); err != nil {
		return shallowError(err, at)
	}
	if !hasEmptyFolder(e.into.entries) { // git has no empty folders, so each stands for a submodule
		return nil
	}
	return e.addSubmodules(ctx, at.depth)
}

// readError says which repository a package's error is about. An early end is left for git to explain.
func (e exporter) readError(err error) error {
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return diag.Unanswered.Errorf("call a smaller repository", "%s cannot be read: %v", e.name, err)
}

// hasEmptyFolder takes entries in which each folder comes just before what it holds.
func hasEmptyFolder(entries []entry) bool {
	for i, e := range entries {
		if e.Mode.IsDir() && (i+1 == len(entries) || path.Dir(entries[i+1].Name) != e.Name) {
			return true
		}
	}
	return false
}

// addSubmodules has git check out the submodules, which are then the only files in the clone's folder.
func (e exporter) addSubmodules(ctx context.Context, depth int) error {
	if _, err := e.run(ctx, "read-tree", "HEAD"); err != nil {
		return err
	}
	args := []string{"submodule", "update", "--init", "--recursive", "--progress"}
	if depth > 0 {
		args = append(args, "--depth", strconv.Itoa(depth))
	}
	if _, err := e.run(ctx, args...); err != nil {
		return submoduleError(err)
	}
	return e.readError(e.into.addCheckout(os.DirFS(e.path())))
}

var (
	noSubmoduleURL = lazyregexp.New(`(?i)No url found for submodule path '(.*)'`)
	noSubmoduleRef = lazyregexp.New(`not our ref|did not contain|Unable to find current revision`)
)

// submoduleError turns an error of git submodule into a [diag.Unavailable] where the repository itself is at fault.
func submoduleError(err error) error {
	const hint = "call a version of the module whose submodules can be checked out"
	if match := noSubmoduleURL.FindStringSubmatch(err.Error()); match != nil {
		return diag.Unavailable.Errorf(hint,
			"the repository has a submodule at %s that its .gitmodules does not name", match[1])
	}
	if noSubmoduleRef.MatchString(err.Error()) {
		return diag.Unavailable.Errorf(hint, "the repository has a submodule at a commit that cannot be fetched")
	}
	return err
}
