// Package probe finds out which engine a root is run with, in which version, and what that engine reports.
package probe

import (
	"cmp"
	"fmt"
	"os/exec"
	"path"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Detector tells a root's engine without running one. It is safe for concurrent use.
type Detector struct {
	tree         *workspace.Tree
	isPrivate    func(name string) bool
	versionFiles once.Map[engineInDir, *facts.VersionFile]
	meant        once.Map[blockInRepository, lockfile.Engine]
	hasTofu      func() bool
}

type blockInRepository struct {
	top   string
	block int
}

type engineInDir struct {
	engine lockfile.Engine
	dir    string
}

// NewDetector returns a detector that reads version files from a tree, and quotes none for which isPrivate holds.
func NewDetector(t *workspace.Tree, isPrivate func(name string) bool) *Detector {
	return &Detector{tree: t, isPrivate: isPrivate, hasTofu: sync.OnceValue(func() bool {
		_, err := exec.LookPath(string(lockfile.OpenTofu))
		return err == nil
	})}
}

// Evidence is what is known of a root that may tell its engine. The costly clues are functions, which are called only
// if needed.
type Evidence struct {
	Dir, Top string
	Unit     bool            // Terragrunt starts the engine
	Named    lockfile.Engine // by a flag, the config file, TG_TF_PATH or the root's own settings; or ""

	Writer   func() lockfile.Engine // of the root's lock file, or ""
	Tofu     func() bool            // the root has files that only OpenTofu reads, or names OpenTofu's registry
	Required func() constraint.Set  // the root's required_version
	Usual    func() lockfile.Engine // the writer of most lock files in the repository, or ""

	Version func(lockfile.Engine) constraint.Version // that the config file has for an engine, or zero
}

// Detect returns a root's engine, with its version where no binary is needed for that, and the version file that
// applies.
func (d *Detector) Detect(c Evidence) (facts.Engine, *facts.VersionFile) {
	engine := facts.Engine{Name: d.Shown(c)}
	if engine.Name == "" {
		engine.Name, engine.Assumed = d.byDefault(c), true
	}
	engine.Pinned = d.pinned(c)
	engine.Told = c.Named != "" || engine.Pinned == engine.Name
	engine.Disputed = !engine.Told && engine.Pinned != ""
	file := d.versionFile(engine.Name, c)
	switch configured := c.Version(engine.Name); {
	case configured != constraint.Version{}:
		engine.Version, engine.Source = configured, facts.FromConfig
	case file != nil && file.Request == facts.ExactVersion:
		engine.Version, _ = constraint.ParseVersion(file.Allows)
		engine.Source = facts.FromVersionFile
	}
	return engine, file
}

// Shown returns the engine that the settings or the repository show for a root, or "".
func (d *Detector) Shown(c Evidence) lockfile.Engine {
	if c.Named != "" {
		return c.Named
	}
	if writer := c.Writer(); writer != "" {
		return writer
	}
	if c.Tofu() {
		return lockfile.OpenTofu
	}
	terraform, tofu := d.versionFile(lockfile.Terraform, c), d.versionFile(lockfile.OpenTofu, c)
	if tofu == nil {
		// A file for Terraform alone is often left over from before a move to OpenTofu.
		return cmp.Or(c.Usual(), d.pinned(c))
	}
	if terraform != nil && sameFolder(terraform, tofu) {
		if required := c.Required(); fits(terraform, required) != fits(tofu, required) {
			return pick(fits(tofu, required))
		}
	}
	if pinned := d.pinned(c); pinned != "" {
		return pinned
	}
	return c.Usual()
}

// byDefault is for a root of which nothing tells. Terragrunt runs OpenTofu wherever that is installed,
// but it is not installed in the CI of a unit that requires a version which only Terraform has.
func (d *Detector) byDefault(c Evidence) lockfile.Engine {
	return pick(c.Unit && d.hasTofu() && !onlyTerraformFits(c.Required()))
}

func onlyTerraformFits(required constraint.Set) bool {
	anyTofu := constraint.Of(constraint.Engine, fmt.Sprintf(">= %s, < %s", feature.FirstTofu, feature.BeyondTofu))
	return required.Conflict() == nil && append(constraint.Set{anyTofu}, required...).Conflict() != nil
}

func pick(tofu bool) lockfile.Engine {
	if tofu {
		return lockfile.OpenTofu
	}
	return lockfile.Terraform
}

// pinned returns the engine that the nearest version file is for. A file that lists both engines says nothing.
func (d *Detector) pinned(c Evidence) lockfile.Engine {
	switch terraform, tofu := d.versionFile(lockfile.Terraform, c), d.versionFile(lockfile.OpenTofu, c); {
	case terraform == nil && tofu == nil:
		return ""
	case terraform == nil || tofu == nil:
		return pick(tofu != nil)
	case !sameFolder(terraform, tofu):
		return pick(workspace.Within(governed(terraform), governed(tofu)))
	case path.Base(tofu.Pos.Filename) == filename.TofuVersion:
		return lockfile.OpenTofu
	}
	return ""
}

func governed(file *facts.VersionFile) string {
	dir, _ := filename.Governs(file.Pos.Filename)
	return dir
}

func sameFolder(a, b *facts.VersionFile) bool { return governed(a) == governed(b) }

// fits reports whether a version file may give a version that meets some constraints.
func fits(file *facts.VersionFile, required constraint.Set) bool {
	if file.Request != facts.ExactVersion && file.Request != facts.VersionRange {
		return true
	}
	asked, err := constraint.Parse(constraint.Engine, file.Allows)
	return err != nil || append(constraint.Set{asked}, required...).Conflict() == nil
}

// versionFile returns the nearest version file in the repository.
// One above the repository belongs to a single machine, and shows in what that machine's binary answers.
func (d *Detector) versionFile(engine lockfile.Engine, c Evidence) *facts.VersionFile {
	for dir := range workspace.Upward(c.Dir, c.Top) {
		if file := d.versionFiles.Get(engineInDir{engine, dir}, func() *facts.VersionFile {
			return d.read(engine, dir)
		}); file != nil {
			return file
		}
	}
	return nil
}

func (d *Detector) read(engine lockfile.Engine, dir string) *facts.VersionFile {
	listing, _ := d.tree.List(dir)
	if !slices.ContainsFunc(listing, func(e workspace.Entry) bool { return filename.LeadsToVersionFile(e.Name) }) {
		return nil // the tree remembers the listing, and ReadVersionFile would ask the disk for it again
	}
	file := ReadVersionFile(d.tree, dir, engine)
	if file != nil && !constraint.IsPlain(file.Value) && d.isPrivate(file.Pos.Filename) {
		withhold(file)
	}
	return file
}

// withhold takes the text out of a private version file, unless that is one of a version manager's own words.
func withhold(file *facts.VersionFile) {
	switch file.Request {
	case facts.LatestVersion, facts.LatestAllowed, facts.MinRequired:
	case facts.UnreadableVersion:
		file.Problem = diag.Withheld
	default:
		if file.Value != "system" { // a shim would quote any other value in its complaint, so none is run
			file.Value, file.Allows, file.Request = "a private value", "", facts.CustomVersion
		}
	}
}

// Meant remembers, for one block of the config file in the repository at top, which engine its version is about.
func (d *Detector) Meant(top string, block int, decide func() lockfile.Engine) lockfile.Engine {
	return d.meant.Get(blockInRepository{top, block}, decide)
}

// Majority returns the engine with the most votes, or "" if neither has one. Terraform wins a tie.
func Majority(votes map[lockfile.Engine]int) lockfile.Engine {
	if votes[lockfile.OpenTofu]+votes[lockfile.Terraform] == 0 {
		return ""
	}
	return pick(votes[lockfile.OpenTofu] > votes[lockfile.Terraform])
}

// EngineOf returns the engine that a version with no engine beside it is about, given how many roots use each; or "" if
// nothing tells.
func EngineOf(version constraint.Version, votes map[lockfile.Engine]int) lockfile.Engine {
	if version.LessThan(feature.FirstTofu) || !version.LessThan(feature.BeyondTofu) && votes[lockfile.Terraform] > 0 {
		return lockfile.Terraform
	}
	return Majority(votes)
}

// Impose gives the version from --engine-version to the roots of one engine, since it cannot be right for both.
// named is the engine from --engine, or "".
func Impose(version constraint.Version, named lockfile.Engine, roots []*facts.Root) {
	votes := map[lockfile.Engine]int{}
	for _, r := range roots {
		votes[r.Engine.Name]++
	}
	meant := cmp.Or(named, EngineOf(version, votes))
	for _, r := range roots {
		if r.Engine.Name == meant {
			r.Engine.Version, r.Engine.Source = version, facts.FromFlag
		} else {
			r.Engine.Silence = "--engine-version was taken for " + meant.Title()
		}
	}
}
