// Package tgconfig works out the settings of a Terragrunt configuration: it parses its files, merges its includes,
// gives its expressions their locals and functions, and finds what Terragrunt would reject in them.
//
// A setting is evaluated only when it is asked for. Whatever depends on a command, a cloud, another unit's outputs
// or an environment that was not given is unknown. An expression reads files only through a [View], which shows it
// nothing outside its repository.
package tgconfig

import (
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Loader holds the work that all units share. It is safe for concurrent use.
type Loader struct {
	store       *Store
	readResults once.Map[readKey, *readResult] // only those that are the same for every unit
}

// NewLoader returns a loader for the configurations in a store.
func NewLoader(store *Store) *Loader { return &Loader{store: store} }

// Options are the circumstances of an [Evaluation].
type Options struct {
	Top string       // of the repository, outside which nothing is read
	Env pipeline.Env // what get_env sees; nil if the environment is not known

	// AssumeIgnoredFiles takes each missing file that git ignores to be there, with unknown content.
	AssumeIgnoredFiles bool

	Trace *Trace // records what is asked of the files; it may be nil
}

// Evaluation is the work on one unit or stack, within one budget. It is not safe for concurrent use.
type Evaluation struct {
	loader      *Loader
	opts        Options
	envKey      string // see [envKeyOf]
	view        *View
	meter       *tgeval.Meter
	readResults map[string]*readResult // by file; an entry is nil while that file is being evaluated

	unredacted bool        // the private values are known in this evaluation
	twin       *Evaluation // see [Evaluation.unredactedTwin]
}

// Begin starts an evaluation with a full budget.
func (l *Loader) Begin(opts Options) *Evaluation {
	return &Evaluation{
		loader: l,
		opts:   opts,
		envKey: envKeyOf(opts.Env),
		view:   newView(l.store, opts.Top, opts.Trace),
		meter:  tgeval.NewMeter(&l.store.cache.decoder),
	}
}

// Unit opens the configuration called name at a place, with its includes. The result is nil only if the file was not
// found. With any other error it holds what could be parsed. A syntax error is a [*diag.Diagnostic].
func (e *Evaluation) Unit(place *Place, name string) (*Config, error) {
	s, err := e.open(place, name)
	if s == nil {
		return nil, err
	}
	s.includes = readIncludes(s)
	c := merge(s)
	c.mergeAutoinclude(place)
	return c, err
}

// open moves the evaluation to a place, and returns the scope of a file there, or nil if that file is not found.
func (e *Evaluation) open(place *Place, name string) (*scope, error) {
	e.view.Place = place
	e.readResults, e.twin = map[string]*readResult{}, nil
	file, err := e.view.config(path.Join(place.Dir, name))
	if file == nil {
		return nil, err
	}
	return newScope(e, file, place.Dir, place.Dir), err
}

// View returns the repository as it is seen from the place that was opened last.
func (e *Evaluation) View() *View { return e.view }

// Reads returns the files and folders that have been read so far, sorted.
func (e *Evaluation) Reads() []string { return sortedKeys(e.view.used.reads) }

// Listed returns the folders that fileset has listed so far, and the private files among its results, sorted.
func (e *Evaluation) Listed() []string { return sortedKeys(e.view.used.listed) }

// Aliases returns the names that have led to a file or a folder through a link so far, sorted.
func (e *Evaluation) Aliases() []string { return sortedKeys(e.view.used.aliases) }

// HasUnknownPath reports whether a function has been given a path that is not known, and so may use any file.
func (e *Evaluation) HasUnknownPath() bool { return e.view.used.hasUnknownPath }

// Absent returns the files that have been looked for and not found, sorted.
func (e *Evaluation) Absent() []string { return sortedKeys(e.view.used.absent) }

// Variables returns the names that get_env has been asked for so far, sorted.
func (e *Evaluation) Variables() []string { return sortedKeys(e.view.used.variables) }

// MissesIgnoredFile reports whether a file that git ignores has been looked for and not found.
// The result may then differ with [Options.AssumeIgnoredFiles].
func (e *Evaluation) MissesIgnoredFile() bool { return e.view.used.missesIgnoredFile }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
