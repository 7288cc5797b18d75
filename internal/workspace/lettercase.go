package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"
)

// Windows and macOS find a file by a name in any letter case, and Linux, where most pipelines run, does not. This file
// makes a repository read as it does on Linux, on every system.

// errOtherCase is the error for a name that only a file system which ignores letter case has found.
var errOtherCase error = missingError{inOtherCase: true}

// caseCheck holds the names that a file system has found against the listings of their folders. It asks no file system
// whether it ignores case, since that can differ from one folder to the next.
type caseCheck struct {
	ws     *Workspace
	tracks func(top, name string) bool // see [Workspace.TrustGit]; it may be nil
}

// TrustGit gives the workspace a test for whether git tracks a file or a folder under exactly that name. Where case is
// ignored, a folder can keep its old spelling on the disk after a commit has renamed it, and a pipeline gets git's.
// Call it before anything is read.
func (w *Workspace) TrustGit(tracks func(top, name string) bool) {
	w.listings.letterCase.tracks = tracks
}

// check returns [errOtherCase] if Linux would not find a name that this file system has found. With follow, that goes
// for the target of a link too. It passes everything if c is nil.
func (c *caseCheck) check(name string, follow bool) error {
	if c == nil || path.Dir(name) == name || IsMounted(name) {
		return nil
	}
	// A folder is checked when it is listed, so its entries vouch for the whole of their names.
	listing, err := c.ws.List(path.Dir(name))
	i, listed := listing.find(path.Base(name))
	switch {
	case err != nil:
	case listed && (!follow || listing[i].Type&fs.ModeSymlink == 0):
		return nil
	default:
		_, err = c.ws.Real(name)
	}
	if errors.Is(err, errOtherCase) {
		return err
	}
	return nil
}

// alias returns the listed spelling of the last element of a name that the file system has found, or "" if it is
// spelled so already. It fails with [errOtherCase] where the difference would stop a pipeline.
// It finds none if c is nil.
func (c *caseCheck) alias(name string) (string, error) {
	if c == nil || IsMounted(name) {
		return "", nil
	}
	dir, base := path.Dir(name), path.Base(name)
	listed := c.ws.spelling(dir, base)
	if listed == base {
		return "", nil
	}
	// The folders around a repository have other names in a pipeline anyway.
	top, inRepository := c.ws.findTop(dir)
	if inRepository && (c.tracks == nil || !c.tracks(top, name)) {
		return "", errOtherCase
	}
	return listed, nil
}

// spelling returns the name of the entry of dir that differs from base at most in letter case, or else base.
func (t *Tree) spelling(dir, base string) string {
	listing, _ := t.List(dir) // a folder that cannot be listed shows no other spelling
	if listing.Has(base) {
		return base
	}
	for _, e := range listing {
		if strings.EqualFold(e.Name, base) {
			return e.Name
		}
	}
	return base
}

// AsListed returns a name that was made on this machine, such as a typed one, with each element as its folder lists it.
// It changes only what the file system itself finds: another letter case, a short name of Windows, or an accent that
// macOS composes differently.
func (t *Tree) AsListed(name string) string {
	if t.patched != nil {
		return t.patched.under.AsListed(name)
	}
	listed := "."
	for element := range strings.SplitSeq(name, "/") {
		if !t.Has(listed, element) {
			element = t.entryFoundBy(listed, element)
		}
		listed = path.Join(listed, element)
	}
	return listed
}

// entryFoundBy returns the entry of dir that the file system finds by an unlisted name, or else that name.
func (t *Tree) entryFoundBy(dir, base string) string {
	found, err := fs.Lstat(t.mounts.route(path.Join(dir, base)))
	if err != nil || dir == "." && VolumeOf(base) == base {
		return base
	}
	if listed := t.spelling(dir, base); listed != base {
		return listed
	}
	listing, _ := t.List(dir)
	for _, e := range listing {
		if info, err := fs.Lstat(t.mounts.route(e.Path)); err == nil && os.SameFile(info, found) {
			return e.Name
		}
	}
	return base
}
