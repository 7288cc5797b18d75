// Package probe finds out which engine a root is run with, in which version, and what that engine reports.
package probe

import (
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

// Detector tells a root's engine from the files alone. It is safe for concurrent use.
type Detector struct {
	tree         *workspace.Tree
	versionFiles once.Map[engineInDir, *selections.VersionFile]
}

type engineInDir struct {
	engine lockfile.Engine
	dir    string
}

// NewDetector returns a detector that reads version files from a tree.
func NewDetector(t *workspace.Tree) *Detector { return &Detector{tree: t} }

// Clues is what is known of a root that may tell its engine. The costly clues are functions, which are called only if needed.
type Clues struct {
	Dir, Top string
	Named    lockfile.Engine        // by a flag, the config file or the root's own settings; or ""
	Version  constraint.Version     // in the config file, or zero
	Writer   func() lockfile.Engine // of the root's lock file, or ""
	Tofu     bool                   // the root has files that only OpenTofu reads
	Usual    func() lockfile.Engine // the writer of most lock files in the repository
}

// Detect returns a root's engine, with its version where no binary is needed for that, and the version file that applies.
func (d *Detector) Detect(c Clues) (facts.Engine, *selections.VersionFile) {
	engine := facts.Engine{Name: d.engine(c)}
	file := d.versionFile(engine.Name, c)
	switch {
	case c.Version != constraint.Version{}:
		engine.Version, engine.Source = c.Version, facts.FromConfig
	case file != nil && file.Request == selections.Exact:
		engine.Version, _ = constraint.ParseVersion(file.Allows)
		engine.Source = facts.FromVersionFile
	}
	return engine, file
}

func (d *Detector) engine(c Clues) lockfile.Engine {
	if c.Named != "" {
		return c.Named
	}
	if writer := c.Writer(); writer != "" {
		return writer
	}
	if c.Tofu {
		return lockfile.OpenTofu
	}
	// A version file that several tools share says nothing if Terraform has a version too.
	if file := d.versionFile(lockfile.OpenTofu, c); file != nil {
		if path.Base(file.Pos.Filename) == filename.TofuVersion || d.versionFile(lockfile.Terraform, c) == nil {
			return lockfile.OpenTofu
		}
	}
	return c.Usual()
}

// versionFile returns the nearest version file in the repository.
// One above the repository belongs to a single machine, and shows in what that machine's binary answers.
func (d *Detector) versionFile(engine lockfile.Engine, c Clues) *selections.VersionFile {
	for dir := range workspace.Upward(c.Dir, c.Top) {
		if file := d.versionFiles.Get(engineInDir{engine, dir}, func() *selections.VersionFile { return d.read(engine, dir) }); file != nil {
			return file
		}
	}
	return nil
}

func (d *Detector) read(engine lockfile.Engine, dir string) *selections.VersionFile {
	listing, _ := d.tree.List(dir)
	if !slices.ContainsFunc(listing, func(e workspace.Entry) bool { return filename.LeadsToVersionFile(e.Name) }) {
		return nil // the tree remembers the listing, and ReadVersionFile would ask the disk for it again
	}
	return selections.ReadVersionFile(d.tree, dir, engine)
}

// Majority returns the engine with the most votes. Terraform wins a tie.
func Majority(votes map[lockfile.Engine]int) lockfile.Engine {
	if votes[lockfile.OpenTofu] > votes[lockfile.Terraform] {
		return lockfile.OpenTofu
	}
	return lockfile.Terraform
}

// Impose gives the version from --engine-version to the roots of the engine that most roots use. It cannot be right for both engines.
func Impose(version constraint.Version, roots []*facts.Root) {
	votes := map[lockfile.Engine]int{}
	for _, r := range roots {
		votes[r.Engine.Name]++
	}
	meant := Majority(votes)
	for _, r := range roots {
		if r.Engine.Name == meant {
			r.Engine.Version, r.Engine.Source = version, facts.FromFlag
		} else {
			r.Engine.Silence = "--engine-version was taken for " + meant.Title() + ", which most roots use"
		}
	}
}
