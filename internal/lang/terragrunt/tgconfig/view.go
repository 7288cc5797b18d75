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

	store *Store // only [ask] may use it
	trace *Trace // nil if the result is not to be shared
	used  usage
}

// newView returns a view of the repository at top that has used nothing yet.
func newView(store *Store, top string, trace *Trace) *View {
	return &View{Top: top, store: store, trace: trace, used: newUsage()}
}

// usage is what the result of an evaluation depends on.
type usage struct {
	reads     map[string]bool // the real names of the files and folders that were found
	listed    map[string]bool // the folders that fileset has listed, and the private files that it has found there
	variables map[string]bool // the names that get_env was asked for
	absent    map[string]bool // the files that were looked for and not found
	aliases   map[string]bool // the names that have led to a file or a folder through a link

	unitSpecific      bool // another unit might get a different result, so it cannot be shared
	missesIgnoredFile bool // git ignores one of the files that a function has not found
	hasUnknownPath    bool // a function was to look for a file whose name is not known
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
	u.hasUnknownPath = u.hasUnknownPath || other.hasUnknownPath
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
	top, dir, actual := v.Top, v.Place.Dir, v.onDisk(name)
	if !workspace.Within(top, actual) {
		return "", errOutside
	}
	found := ask(v, func(s *Store) result[string] { return resultOf(s.find(top, dir, actual)) })
	switch {
	case errors.Is(found.err, fs.ErrNotExist):
		v.used.absent[actual] = true
	case found.err == nil && found.value != actual:
		v.used.aliases[actual] = true
	}
	return found.value, found.err
}

// WithSpelling adds to the diagnostic of a missing name how that is spelled, if only its letter case is wrong.
func (v *View) WithSpelling(d diag.Diagnostic, name string) diag.Diagnostic {
	top, actual := v.Top, v.onDisk(name)
	return ask(v, func(s *Store) diag.Diagnostic { return s.tree.WithSpelling(d, actual, workspace.Rel(top, actual)) })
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
	return err == nil && v.isPrivateFile(target)
}

// MarkMatchesRead counts as read each file that fits a pattern, in which a * stands for an unknown part of a name.
func (v *View) MarkMatchesRead(pattern string) {
	if workspace.Within(v.Top, pattern) {
		for _, match := range v.Matching(pattern) {
			v.MarkRead(match)
		}
	}
}

// MarkRead counts a name as read if it is that of a file in the repository.
func (v *View) MarkRead(name string) {
	if target, err := v.Probe(name); err == nil && !v.IsDir(target) {
		v.used.reads[target] = true
	}
}

// GitIgnores reports whether git ignores a name. If such a file is missing, the pipeline may well write it.
func (v *View) GitIgnores(name string) bool {
	top, actual := v.Top, v.onDisk(name)
	return ask(v, func(s *Store) bool { return s.Ignores(top, actual) })
}

// isOutermost reports whether nothing above the repository can be a part of the configuration. That is not sure of a
// submodule, nor of files without .git, whose top is a guess.
func (v *View) isOutermost() bool {
	for dir := range workspace.Upward(v.Top, ".") {
		if dir != v.Top && v.Has(dir, filename.GitModules) {
			return false
		}
	}
	return v.Has(v.Top, filename.GitDir)
}

// config finds and parses a configuration. The file is nil only if it was not found. With any other error it holds what
// could be parsed. A syntax error is a [*diag.Diagnostic].
func (v *View) config(name string) (*File, error) {
	target, err := v.Find(name)
	if err != nil {
		return nil, err
	}
	isJSON := path.Ext(name) == ".json"
	file := ask(v, func(s *Store) result[*File] { return resultOf(s.config(target, isJSON)) })
	return file.value, file.err
}

// dataFile finds and reads a file of any kind.
func (v *View) dataFile(name string) (*dataFile, error) {
	target, err := v.Find(name)
	if err != nil {
		return nil, err
	}
	file := ask(v, func(s *Store) result[*dataFile] { return resultOf(s.dataFile(target)) })
	return file.value, file.err
}
