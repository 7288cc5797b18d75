package tgconfig

import (
	"errors"
	"io/fs"
	"maps"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// errOutside is the error for a file that an expression may not read.
var errOutside = errors.New("it is outside the repository")

var errSubmodule = errors.New("it is in a git submodule that is not checked out")

// View is a repository as the expressions of one unit or stack see it. It records what they use.
type View struct {
	Top   string // of the repository
	Place *Place // of the unit or stack

	store *Store
	used  usage
}

// newView returns a view of the repository at top that has used nothing yet.
func newView(store *Store, top string) *View { return &View{Top: top, store: store, used: newUsage()} }

// usage is what the result of an evaluation depends on.
type usage struct {
	reads     map[string]bool // the real names of the files and folders that were found
	listed    map[string]bool // the folders that fileset has listed, and the private files that it has found there
	variables map[string]bool // the names that get_env was asked for
	absent    map[string]bool // the files that were looked for and not found
	aliases   map[string]bool // the names that have led to a file or a folder through a link

	unitSpecific      bool // another unit might get a different result, so it cannot be shared
	missesIgnoredFile bool // git ignores one of the files that a function has not found
}

func newUsage() usage {
	return usage{
		reads: map[string]bool{}, listed: map[string]bool{}, variables: map[string]bool{}, absent: map[string]bool{},
		aliases: map[string]bool{},
	}
}

// add makes u depend on all that other depends on.
func (u *usage) add(other usage) {
	maps.Copy(u.reads, other.reads)
	maps.Copy(u.listed, other.listed)
	maps.Copy(u.variables, other.variables)
	maps.Copy(u.absent, other.absent)
	maps.Copy(u.aliases, other.aliases)
	u.unitSpecific = u.unitSpecific || other.unitSpecific
	u.missesIgnoredFile = u.missesIgnoredFile || other.missesIgnoredFile
}

// onDisk is [Place.OnDisk] for the view's place. Only a stack's own units see what the stack copies, so a result that
// uses such a file is specific to the unit.
func (v *View) onDisk(name string) string {
	actual := v.Place.OnDisk(name)
	v.used.unitSpecific = v.used.unitSpecific || actual != name
	return actual
}

// stackValues returns the values that a stack writes into a folder which it fills, if it gives any.
func (v *View) stackValues(dir string) (_ cty.Value, given bool) {
	for place := v.Place; place != nil; place = place.Stack {
		if dir == place.Dir && place.Values != cty.NilVal && !place.Values.IsNull() {
			v.used.unitSpecific = true
			return place.Values, true
		}
	}
	return cty.NilVal, false
}

// Find returns the real name of a file or a folder that an expression asks for, and counts it as read. A pull
// request may contain any expression, so Find refuses all that lies outside the repository, and also the .git
// folder, where git keeps credentials.
func (v *View) Find(name string) (string, error) {
	target, err := v.Probe(name)
	if err == nil {
		v.used.reads[target] = true
	}
	return target, err
}

// Probe is [View.Find] without counting the name as read.
func (v *View) Probe(name string) (string, error) {
	name = v.onDisk(name)
	if !workspace.Within(v.Top, name) {
		return "", errOutside
	}
	target, err := v.store.tree.Real(name)
	switch {
	case err != nil && v.inMissingSubmodule(name):
		return "", errSubmodule
	case err == nil && (!workspace.Within(v.Top, target) || workspace.InGitDir(v.Top, target)):
		return "", errOutside
	case err != nil || v.store.isOmitted(v.Place.Dir, target):
		v.used.absent[name] = true
		return "", fs.ErrNotExist
	case target != name:
		v.used.aliases[name] = true
	}
	return target, nil
}

// WithSpelling adds to the diagnostic of a missing name how that is spelled, if only its letter case is wrong.
func (v *View) WithSpelling(d diag.Diagnostic, name string) diag.Diagnostic {
	name = v.onDisk(name)
	return v.store.tree.WithSpelling(d, name, workspace.Rel(v.Top, name))
}

// misspelt returns the error of a call that has missed some files, if one of them is there in another letter case.
// No pipeline would write such a twin, so the error counts nothing as missing.
func (v *View) misspelt(message string, missing ...string) (_ tgeval.CallError, found bool) {
	for _, name := range missing {
		if d := v.WithSpelling(diag.Diagnostic{Message: message}, name); d.Hint != "" {
			return tgeval.CallError{Message: d.Message, Hint: d.Hint}, true
		}
	}
	return tgeval.CallError{}, false
}

// isPrivate reports whether a name leads to a file that no output may quote.
func (v *View) isPrivate(name string) bool {
	target, err := v.Probe(name)
	return err == nil && v.store.isPrivate(target)
}

// MarkMatchesRead counts as read each file that fits a pattern, in which a * stands for an unknown part of a name.
func (v *View) MarkMatchesRead(pattern string) {
	if workspace.Within(v.Top, pattern) {
		matches, _ := fs.Glob(v.store.tree, pattern) // a malformed pattern matches nothing
		for _, match := range matches {
			v.MarkRead(match)
		}
	}
}

// MarkRead counts a name as read if it is that of a file in the repository.
func (v *View) MarkRead(name string) {
	if target, err := v.Probe(name); err == nil && !v.store.tree.IsDir(target) {
		v.used.reads[target] = true
	}
}

// GitIgnores reports whether git ignores a name. If such a file is missing, the pipeline may well write it.
func (v *View) GitIgnores(name string) bool { return v.store.Ignores(v.Top, v.onDisk(name)) }

// isOutermost reports whether nothing above the repository can be a part of the configuration. That is not sure of a
// submodule, nor of files without .git, whose top is a guess.
func (v *View) isOutermost() bool {
	for dir := range workspace.Upward(v.Top, ".") {
		if dir != v.Top && v.store.tree.Has(dir, filename.GitModules) {
			return false
		}
	}
	return v.store.tree.Has(v.Top, filename.GitDir)
}

// inMissingSubmodule reports whether name lies in a git submodule that is not checked out. It looks for an empty folder
// above name, since git makes an empty folder only for a submodule.
func (v *View) inMissingSubmodule(name string) bool {
	for dir := range workspace.Upward(path.Dir(name), v.Top) {
		if listing, err := v.store.tree.List(dir); err == nil {
			return len(listing) == 0 && v.store.tree.Has(v.Top, filename.GitModules)
		}
	}
	return false
}

// config finds and parses a configuration. The file is nil only if it was not found. With any other error it holds what
// could be parsed. A syntax error is a [*diag.Diagnostic].
func (v *View) config(name string) (*File, error) {
	target, err := v.Find(name)
	if err != nil {
		return nil, err
	}
	return v.store.config(target, path.Ext(name) == ".json")
}

// dataFile finds and reads a file of any kind.
func (v *View) dataFile(name string) (*dataFile, error) {
	target, err := v.Find(name)
	if err != nil {
		return nil, err
	}
	return v.store.dataFile(target)
}
