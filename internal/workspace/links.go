package workspace

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

const maxLinks = 40 // the limit that Linux has

var errLinkLoop = errors.New("too many levels of symbolic links")

// linkCache follows symbolic links, and reads each of them once.
type linkCache struct {
	files    *mountTable
	listings *listingCache
	patched  *patchedFS // nil unless the tree is a patched one

	targets  once.ErrMap[string, string]
	resolved once.ErrMap[string, string]
}

// resolve returns name with every link in it followed. A name that leads out of its mount counts as missing.
func (c *linkCache) resolve(name string) (string, error) {
	return c.resolved.Get(name, func() (string, error) {
		// The names in a folder share the work of getting there, unless links on the way count towards the limit.
		if i := strings.LastIndexByte(name, '/'); i > 0 && c.hasNoLink(name[:i]) {
			return c.follow(name, i+1)
		}
		return c.follow(name, 0)
	})
}

// hasNoLink reports whether a name is there, and is its own real name.
func (c *linkCache) hasNoLink(name string) bool {
	resolved, _ := c.resolved.Get(name, func() (string, error) { return c.follow(name, 0) })
	return resolved == name
}

// follow is [linkCache.resolve] for a name that has no link before the element at start.
func (c *linkCache) follow(name string, start int) (string, error) {
	resolved, err := followLinks(path.Clean(name[:start]), name[start:], c.target)
	top, _, _ := strings.Cut(name, "/")
	if err == nil && c.files.holding(name) != nil && !Within(top, resolved) {
		return "", missingError{}
	}
	return resolved, err
}

// target returns where name points, or "" if it is no link. A name in another letter case that is let through points
// at its listed spelling, so that each file has one real name.
func (c *linkCache) target(name string) (string, error) {
	if c.patched.unchanged(name) {
		return c.patched.under.links.target(name)
	}
	if e, listed := c.listings.knownEntry(name); listed && e.Type&fs.ModeSymlink == 0 {
		return "", nil
	}
	return c.targets.Get(name, func() (string, error) {
		info, err := fs.Lstat(c.files.route(name))
		if err != nil {
			return "", cause(err)
		}
		listed, err := c.listings.letterCase.alias(name)
		if listed != "" || err != nil || info.Mode()&fs.ModeSymlink == 0 {
			return listed, err
		}
		target, err := fs.ReadLink(c.files.route(name))
		return target, cause(err)
	})
}

// followLinks resolves a name element by element, as the kernel does, from a folder that has no link in it.
// link returns "" for what is no link.
func followLinks(from, name string, link func(name string) (target string, _ error)) (string, error) {
	resolved, pending := from, strings.Split(name, "/")
	for followed := 0; len(pending) > 0; {
		next := path.Join(resolved, pending[0])
		pending = pending[1:]
		if next == ".." || next == resolved {
			continue // the top is its own parent
		}
		target, err := link(next)
		switch {
		case err != nil:
			return "", err
		case target == "":
			resolved = next
			continue
		case followed == maxLinks:
			return "", errLinkLoop
		case isAbs(target):
			resolved, target = ".", Join(resolved, target)
		}
		followed++
		pending = append(strings.Split(filepath.ToSlash(target), "/"), pending...)
	}
	return resolved, nil
}
