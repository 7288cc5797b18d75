package unpack

import (
	"archive/zip"
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// Link is a symbolic link in a zip.
type Link struct {
	Target string
	// StaysInside says that the link leads to a place in the zip's folder, even by way of other such links.
	StaysInside bool
}

// Links returns the links of a zip by their clean names.
func Links(archive *zip.Reader) map[string]Link {
	targets, folders := map[string]string{}, map[string]bool{}
	for _, f := range archive.File {
		name, _ := Name(f.Name) // such a zip is not unpacked
		delete(targets, name)
		if target, isLink := linkTarget(f); isLink {
			targets[name] = target
		}
		if !f.Mode().IsDir() {
			name = path.Dir(name)
		}
		for ; name != "." && name != "" && !folders[name]; name = path.Dir(name) {
			folders[name] = true
		}
	}
	links := map[string]Link{}
	for name, target := range targets {
		links[name] = Link{target, staysInside(path.Dir(name), target, folders)}
	}
	return links
}

func linkTarget(f *zip.File) (target string, isLink bool) {
	if f.Mode()&fs.ModeSymlink == 0 || f.UncompressedSize64 > maxNameSize {
		return "", false
	}
	content, err := f.Open()
	if err != nil {
		return "", false
	}
	read, err := io.ReadAll(content)
	return string(read), errors.Join(err, content.Close()) == nil
}

// staysInside follows a link's target from its folder. It may go up only from one of the real folders, since ".." after
// a link leads anywhere. No link can take the name of such a folder, as those are made first.
func staysInside(at, target string, folders map[string]bool) bool {
	target = filepath.ToSlash(target)
	if target == "" || target[0] == '/' || filepath.VolumeName(target) != "" || strings.Contains(target, "\x00") {
		return false
	}
	for step := range strings.SplitSeq(target, "/") {
		if step == ".." && !folders[at] {
			return false
		}
		at = path.Join(at, step)
	}
	return true
}
