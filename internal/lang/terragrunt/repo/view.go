package repo

import (
	"errors"
	"io/fs"
	"maps"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// ErrOutside is the error for a file that an expression may not read.
var ErrOutside = errors.New("it is outside the repository")

var errSubmodule = errors.New("it is in a git submodule that is not checked out")

// View is a repository as the expressions of one unit or stack see it. It records what they use.
type View struct {
	Top   string // of the repository
	Place *Place
	Used  Usage

	store *Store
}

// View returns a view of the repository at top that has used nothing yet.
func (s *Store) View(top string, place *Place) *View {
	return &View{Top: top, Place: place, Used: NewUsage(), store: s}
}

// Usage is what the result of an evaluation depends on.
type Usage struct {
	Reads     map[string]bool // the real names of the files and folders that were found
	Listed    map[string]bool // the folders that fileset has listed, and the private files that it has found there
	Variables map[string]bool // the names that get_env was asked for
	Absent    map[string]bool // the names that were looked for in vain
	Personal  bool            // another unit might get a different result

	LacksIgnored bool // git ignores one of the files that a function has not found
}

// NewUsage returns an empty usage.
func NewUsage() Usage {
	return Usage{
		Reads: map[string]bool{}, Listed: map[string]bool{}, Variables: map[string]bool{}, Absent: map[string]bool{},
	}
}

// Add makes u depend on all that other depends on.
func (u *Usage) Add(other Usage) {
	maps.Copy(u.Reads, other.Reads)
	maps.Copy(u.Listed, other.Listed)
	maps.Copy(u.Variables, other.Variables)
	maps.Copy(u.Absent, other.Absent)
	u.Personal = u.Personal || other.Personal
	u.LacksIgnored = u.LacksIgnored || other.LacksIgnored
}

// Actual is [Place.Actual]. Only a stack's own units see what the stack copies, so using such a file is personal.
func (v *View) Actual(name string) string {
	moved := v.Place.Actual(name)
	v.Used.Personal = v.Used.Personal || moved != name
	return moved
}

// StackValues returns the values that a stack writes into a folder which it fills, if it gives any.
func (v *View) StackValues(dir string) (_ cty.Value, given bool) {
	for place := v.Place; place != nil; place = place.Stack {
		if dir == place.Dir && place.Values != cty.NilVal && !place.Values.IsNull() {
			v.Used.Personal = true
			return place.Values, true
		}
	}
	return cty.NilVal, false
}

// Find returns the real name of a file or a folder that an expression asks for.
// A pull request may contain any expression, so Find refuses all that lies outside the repository,
// and also the .git folder, where git keeps credentials.
func (v *View) Find(name string) (string, error) {
	target, err := v.Probe(name)
	if err == nil {
		v.Used.Reads[target] = true
	}
	return target, err
}

// Probe is [View.Find] for a name whose content is not used.
func (v *View) Probe(name string) (string, error) {
	name = v.Actual(name)
	if !workspace.Within(v.Top, name) {
		return "", ErrOutside
	}
	target, err := v.store.tree.Real(name)
	switch {
	case err != nil && v.inMissingSubmodule(name):
		return "", errSubmodule
	case err == nil && (!workspace.Within(v.Top, target) || workspace.InGitDir(v.Top, target)):
		return "", ErrOutside
	case err != nil || v.store.Omitted(v.Place.Dir, target):
		v.Used.Absent[name] = true
		return "", fs.ErrNotExist
	}
	return target, nil
}

// IsPrivate reports whether a name leads to a file that no output may quote.
func (v *View) IsPrivate(name string) bool {
	target, err := v.Probe(name)
	return err == nil && v.store.Private(target)
}

// FindAll counts as used each file that fits a pattern, in which a * stands for an unknown part of one name.
func (v *View) FindAll(pattern string) {
	if workspace.Within(v.Top, pattern) {
		matches, _ := fs.Glob(v.store.tree, pattern) // a malformed pattern matches nothing
		for _, match := range matches {
			v.Note(match)
		}
	}
}

// Note counts a name as used if it is that of a file in the repository.
func (v *View) Note(name string) {
	if target, err := v.Probe(name); err == nil && !v.store.tree.IsDir(target) {
		v.Used.Reads[target] = true
	}
}

// MayAppear reports whether a missing file is one that git ignores, and so one that the pipeline may well write.
func (v *View) MayAppear(name string) bool { return v.store.Ignores(v.Top, v.Actual(name)) }

// IsOutermost reports whether nothing above the repository is a part of the configuration.
// That is not sure of a submodule, nor of files without .git, whose top is a guess.
func (v *View) IsOutermost() bool {
	for dir := range workspace.Upward(v.Top, ".") {
		if dir != v.Top && v.store.tree.Has(dir, filename.GitModules) {
			return false
		}
	}
	return v.store.tree.Has(v.Top, filename.GitDir)
}

// inMissingSubmodule looks for an empty folder above name, since git makes an empty folder only for a submodule.
func (v *View) inMissingSubmodule(name string) bool {
	for dir := range workspace.Upward(path.Dir(name), v.Top) {
		if listing, err := v.store.tree.List(dir); err == nil {
			return len(listing) == 0 && v.store.tree.Has(v.Top, filename.GitModules)
		}
	}
	return false
}

// Config finds and parses a configuration. The file is nil only if it was not found.
// With any other error, such as a [*tgfile.SyntaxError], the file holds what could be made out.
func (v *View) Config(name string) (*tgfile.File, error) {
	target, err := v.Find(name)
	if err != nil {
		return nil, err
	}
	return v.store.config(target, path.Ext(name) == ".json")
}

// Data finds and reads a file of any kind.
func (v *View) Data(name string) (*Data, error) {
	target, err := v.Find(name)
	if err != nil {
		return nil, err
	}
	return v.store.dataFile(target)
}
