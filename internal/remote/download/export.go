package download

import (
	"archive/tar"
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// export returns the module at a commit that a clone has, and caches it. With no commit, the module is empty.
func (c *cloner) export(ctx context.Context, r repository, dir folder, at revision) (m Module, _ error) {
	err := c.inClone(ctx, r, dir, func(ctx context.Context, from clone) (err error) {
		m, err = c.collect(commitKey(r.identity, at.ref, at.depth), func(into *content) error {
			if at.ref == "" {
				return nil
			}
			return exporter{from, into, r.name}.add(ctx, at)
		})
		return err
	})
	m.Commit = at.ref
	return m, err
}

// exporter adds the files of a commit to a package, as a checkout would have them, without writing them to the disk.
type exporter struct {
	clone
	into *content
	name string // of the repository
}

// add reads a commit through git archive, which applies the same attributes and filters as git checkout.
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
	args := []string{"-c", "tar.umask=user", "archive", "--format=tar", at.ref + "^{commit}"}
	if err := e.remote.Stream(ctx, string(e.dir), read, args...); err != nil {
		return shallowError(err, at)
	}
	if !hasEmptyFolder(e.into.entries) { // git has no empty folders, so each stands for a submodule
		return nil
	}
	return e.addSubmodules(ctx, at)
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

// addSubmodules has git check out the submodules of a commit, in a clone that borrows the objects of this one and has
// no other files. Each commit needs its own, since git copies a submodule's address into the clone's settings.
func (e exporter) addSubmodules(ctx context.Context, at revision) error {
	work := clone{e.remote, e.dir + folder(fmt.Sprint("-", rand.Uint64()))}
	defer func() { _ = os.RemoveAll(work.path()) }() // or else the end of the run does it
	err := work.createEmpty(ctx, at.ref)
	if err == nil {
		borrowed := e.path(filename.GitDir, "objects")
		err = writeFile(work.path(filename.GitDir, "objects", "info", "alternates"), filepath.ToSlash(borrowed))
	}
	if err == nil {
		_, err = work.run(ctx, "read-tree", at.ref)
	}
	if err != nil {
		return err
	}
	args := []string{"submodule", "update", "--init", "--recursive", "--progress"}
	if at.depth > 0 {
		args = append(args, "--depth", strconv.Itoa(at.depth))
	}
	if _, err := work.run(ctx, args...); err != nil {
		return submoduleError(err)
	}
	return e.readError(e.into.addCheckout(os.DirFS(work.path())))
}

var (
	noSubmoduleURL = regexp.MustCompile(`(?i)No url found for submodule path '(.*)'`)
	noSubmoduleRef = regexp.MustCompile(`not our ref|did not contain|Unable to find current revision`)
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
