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
	blockEngines once.Map[blockInRepository, lockfile.Engine]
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

// Evidence is what may tell a root's engine. The costly parts are functions, which are called only if needed.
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

// Detect returns a root's engine, with its version if that is known without the binary, and the root's version file.
func (d *Detector) Detect(e Evidence) (facts.Engine, *facts.VersionFile) {
	engine := facts.Engine{Name: d.Indicated(e)}
	if engine.Name == "" {
		engine.Name, engine.Assumed = d.defaultEngine(e), true
	}
	engine.Pinned = d.pinnedEngine(e)
	engine.Explicit = e.Named != "" || engine.Pinned == engine.Name
	engine.Disputed = !engine.Explicit && engine.Pinned != ""
	file := d.versionFile(engine.Name, e)
	switch configured := e.Version(engine.Name); {
	case configured != constraint.Version{}:
		engine.Version, engine.Source = configured, facts.FromConfig
	case file != nil && file.Request == facts.ExactVersion:
		engine.Version, engine.Source = file.Version(), facts.FromVersionFile
	}
	return engine, file
}

// Indicated returns the engine that the settings or the repository point to for a root, or "" if nothing does.
func (d *Detector) Indicated(e Evidence) lockfile.Engine {
	if e.Named != "" {
		return e.Named
	}
	if writer := e.Writer(); writer != "" {
		return writer
	}
	if e.Tofu() {
		return lockfile.OpenTofu
	}
	terraform, tofu := d.versionFile(lockfile.Terraform, e), d.versionFile(lockfile.OpenTofu, e)
	if tofu == nil {
		// A file for Terraform alone is often left over from before a move to OpenTofu.
		return cmp.Or(e.Usual(), d.pinnedEngine(e))
	}
	if terraform != nil && sameFolder(terraform, tofu) {
		if required := e.Required(); canSatisfy(terraform, required) != canSatisfy(tofu, required) {
			return tofuIf(canSatisfy(tofu, required))
		}
	}
	if pinned := d.pinnedEngine(e); pinned != "" {
		return pinned
	}
	return e.Usual()
}

// defaultEngine returns the engine of a root with no evidence. Terragrunt runs OpenTofu wherever that is installed, but
// it is not installed in the CI of a unit that requires a version which only Terraform has.
func (d *Detector) defaultEngine(e Evidence) lockfile.Engine {
	return tofuIf(e.Unit && d.hasTofu() && !onlyTerraformFits(e.Required()))
}

// onlyTerraformFits reports whether some version meets required_version, but no release of OpenTofu does.
func onlyTerraformFits(required constraint.Set) bool {
	anyTofu := constraint.Of(constraint.Engine, fmt.Sprintf(">= %s, < %s", feature.FirstTofu, feature.BeyondTofu))
	return required.Conflict() == nil && append(constraint.Set{anyTofu}, required...).Conflict() != nil
}

// tofuIf returns OpenTofu if the condition is true, and otherwise Terraform.
func tofuIf(tofu bool) lockfile.Engine {
	if tofu {
		return lockfile.OpenTofu
	}
	return lockfile.Terraform
}

// pinnedEngine returns the engine that the nearest version file is for. A file that lists both engines says nothing.
func (d *Detector) pinnedEngine(e Evidence) lockfile.Engine {
	switch terraform, tofu := d.versionFile(lockfile.Terraform, e), d.versionFile(lockfile.OpenTofu, e); {
	case terraform == nil && tofu == nil:
		return ""
	case terraform == nil || tofu == nil:
		return tofuIf(tofu != nil)
	case !sameFolder(terraform, tofu):
		return tofuIf(workspace.Within(governedDir(terraform), governedDir(tofu)))
	case path.Base(tofu.Pos.Filename) == filename.TofuVersion:
		return lockfile.OpenTofu
	}
	return ""
}

// governedDir returns the folder below which a version file applies.
func governedDir(file *facts.VersionFile) string {
	dir, _ := filename.SettingsScope(file.Pos.Filename)
	return dir
}

func sameFolder(a, b *facts.VersionFile) bool { return governedDir(a) == governedDir(b) }

// canSatisfy reports whether a version file may give a version that meets some constraints.
func canSatisfy(file *facts.VersionFile, required constraint.Set) bool {
	if file.Request != facts.ExactVersion && file.Request != facts.VersionRange {
		return true
	}
	asked, err := constraint.Parse(constraint.Engine, file.Allows)
	return err != nil || append(constraint.Set{asked}, required...).Conflict() == nil
}

// versionFile returns the nearest version file in the repository.
// One above the repository belongs to a single machine, and shows in what that machine's binary answers.
func (d *Detector) versionFile(engine lockfile.Engine, e Evidence) *facts.VersionFile {
	for dir := range workspace.Upward(e.Dir, e.Top) {
		read := func() *facts.VersionFile { return d.readVersionFile(engine, dir) }
		if file := d.versionFiles.Get(engineInDir{engine, dir}, read); file != nil {
			return file
		}
	}
	return nil
}

// readVersionFile returns an engine's version file in dir itself, or nil. A private one is redacted.
func (d *Detector) readVersionFile(engine lockfile.Engine, dir string) *facts.VersionFile {
	listing, _ := d.tree.List(dir)
	leadsToFile := func(e workspace.Entry) bool { return filename.LeadsToVersionFile(e.Name) }
	if !slices.ContainsFunc(listing, leadsToFile) {
		return nil // the tree remembers the listing, and ReadVersionFile would ask the disk for it again
	}
	file := ReadVersionFile(d.tree, dir, engine)
	if file != nil && !constraint.IsPlain(file.Value) && d.isPrivate(file.Pos.Filename) {
		redactVersionFile(file)
	}
	return file
}

// redactVersionFile takes the text out of a private version file, unless that is one of a version manager's own words.
func redactVersionFile(file *facts.VersionFile) {
	switch file.Request {
	case facts.LatestVersion, facts.LatestAllowed, facts.MinRequired:
	case facts.UnreadableVersion:
		file.Problem = diag.Withheld
	default:
		if !file.IsSystem() { // a shim would quote any other value in its complaint, so none is run
			file.Value, file.Allows, file.Request = "a private value", "", facts.CustomVersion
		}
	}
}

// EngineOfBlock returns the engine that the engine_version in one block of the config file is about.
// It calls decide once for each block and repository.
func (d *Detector) EngineOfBlock(top string, block int, decide func() lockfile.Engine) lockfile.Engine {
	return d.blockEngines.Get(blockInRepository{top, block}, decide)
}

// Majority returns the engine with the most votes, or "" if neither has one. Terraform wins a tie.
func Majority(votes map[lockfile.Engine]int) lockfile.Engine {
	if votes[lockfile.OpenTofu]+votes[lockfile.Terraform] == 0 {
		return ""
	}
	return tofuIf(votes[lockfile.OpenTofu] > votes[lockfile.Terraform])
}

// EngineOf returns the engine that a version is about where none is named, or "" if nothing tells. votes counts
// the roots that use each engine.
func EngineOf(version constraint.Version, votes map[lockfile.Engine]int) lockfile.Engine {
	if version.LessThan(feature.FirstTofu) || !version.LessThan(feature.BeyondTofu) && votes[lockfile.Terraform] > 0 {
		return lockfile.Terraform
	}
	return Majority(votes)
}

// WithVersionFlag returns the setups with the version from --engine-version. Only the roots of one engine get it, since
// it cannot be right for both. named is the engine from --engine, or "".
func WithVersionFlag(setups []facts.Setup, version constraint.Version, named lockfile.Engine) []facts.Setup {
	votes := map[lockfile.Engine]int{}
	for _, s := range setups {
		votes[s.Engine.Name]++
	}
	meant := cmp.Or(named, EngineOf(version, votes))
	setups = slices.Clone(setups)
	for i := range setups {
		if engine := &setups[i].Engine; engine.Name == meant {
			engine.Version, engine.Source = version, facts.FromFlag
		} else {
			engine.WhyNoVersion = "--engine-version was taken for " + meant.Title()
		}
	}
	return setups
}
