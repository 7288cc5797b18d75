package git

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// Skipped is a tracked file that git does not keep in the working tree, as in a sparse checkout.
type Skipped struct {
	Name   string // relative to the folder that was asked about, with slashes
	Object string
	Link   bool // the object holds the target of a symbolic link
}

// MaySkip reports whether git may keep some files out of the working tree whose .git is gitDir. It spares most runs a
// git process: version 2 of the index has no skip-worktree bit, and git writes that version where it can.
func MaySkip(fsys fs.FS, gitDir string) bool {
	if _, err := fs.Stat(fsys, path.Join(gitDir, "info", "sparse-checkout")); err == nil {
		return true
	}
	if info, err := fs.Stat(fsys, gitDir); err != nil || !info.IsDir() {
		return err == nil // a linked work tree keeps its index elsewhere
	}
	index, err := fsys.Open(path.Join(gitDir, "index"))
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	defer index.Close()
	const plain = "DIRC\x00\x00\x00\x02"
	header := make([]byte, len(plain))
	_, err = io.ReadFull(index, header)
	return err != nil || string(header) != plain
}

// ListSkipped returns the files below dir that have the skip-worktree bit and match one of the patterns. Such a file
// can be on the disk all the same, if someone has put it back.
func ListSkipped(ctx context.Context, dir string, patterns []string) ([]Skipped, error) {
	listed, err := Run(ctx, dir, slices.Concat([]string{"ls-files", "-z", "-t", "--stage", "--"}, patterns)...)
	var skipped []Skipped
	for entry := range strings.SplitSeq(listed, "\x00") {
		if rest, ok := strings.CutPrefix(entry, "S "); ok { // then comes MODE OBJECT STAGE, a tab, and the name
			about, name, _ := strings.Cut(rest, "\t")
			mode, object, _ := strings.Cut(about, " ")
			object, _, _ = strings.Cut(object, " ")
			skipped = append(skipped, Skipped{Name: name, Object: object, Link: mode == "120000"})
		}
	}
	return skipped, err
}
