package tgconfig

import (
	"errors"
	"io/fs"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// readResult is the result of read_terragrunt_config for one file. Hundreds of units read the same few files, nearly
// always with the same result, so units share results where they can.
type readResult struct {
	value cty.Value
	cost  int // what each unit that uses the value pays
	used  usage
	trace *Trace
}

// readKey is all that a [readResult] depends on, unless it is specific to one unit.
type readKey struct {
	top, env, name string
	assumesIgnored bool
}

// readConfig implements read_terragrunt_config.
func readConfig(s *scope, c tgeval.Call, name string) (cty.Value, error) {
	evaluation := s.evaluation
	if path.Base(name) == filename.UnitValues {
		if values, given := evaluation.view.stackValues(path.Dir(name)); given {
			return values, nil
		}
	}
	if inside := evaluation.view.UnitFileIn(evaluation.view.onDisk(name)); inside != "" {
		name = path.Join(name, inside)
	}
	file, err := evaluation.view.config(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(c.Args) > 1:
		if v, isAssumed := s.assumeIgnoredExists(c, name); isAssumed {
			return v, nil
		}
		return c.Args[1], nil
	case err != nil:
		return s.readFailed(c, name, err)
	}
	result, asked := evaluation.readResults[name]
	switch {
	case asked && result == nil:
		// Where a cycle is cut depends on the file at which the unit entered it.
		evaluation.view.used.unitSpecific = true
		return c.Unknown("which leads back to itself"), nil
	case !asked:
		evaluation.readResults[name] = nil
		result = evaluation.readShared(file, name)
		evaluation.readResults[name] = result
	}
	evaluation.view.used.add(result.used)
	evaluation.view.trace.include(result.trace)
	return c.Prepaid(result.value), nil
}

// readShared returns another unit's result for a file if there is one, and otherwise evaluates the file.
// It never waits for a unit that is still evaluating the file, because two units that entered a cycle of files at
// different points would then wait for each other.
func (e *Evaluation) readShared(file *File, name string) *readResult {
	key := readKey{top: e.opts.Top, env: e.envKey, name: name, assumesIgnored: e.opts.AssumeIgnoredFiles}
	if shared, ok := e.loader.readResults.Peek(key); ok && e.meter.Spend(shared.cost) {
		return shared
	}
	result := e.readAnew(file, name)
	if !result.used.unitSpecific {
		e.loader.readResults.Get(key, func() *readResult { return result })
	}
	return result
}

// readAnew evaluates a file, and records what that file uses separately from what its reader has used.
func (e *Evaluation) readAnew(file *File, name string) *readResult {
	outer := *e.view
	defer func() { *e.view = outer }()
	e.view.used, e.view.trace = newUsage(), new(Trace)
	e.view.used.unitSpecific = e.view.Place.OnDisk(name) != name

	var value cty.Value
	var fits bool
	cost, limited := e.meter.CostOf(func() {
		s := newScope(e, file, path.Dir(name), path.Dir(name))
		s.includes = readIncludes(s)
		value = configObject(merge(s))
		fits = e.meter.SpendSizeOf(value)
	})
	if fits {
		value = tgeval.Summarize(value)
	} else {
		value = tgeval.UnknownAt(diag.Start(file.Name), tgeval.BeyondLimits)
	}
	if limited || !fits {
		e.view.used.unitSpecific = true // another unit may have more of its budget left
	}
	return &readResult{value: value, cost: cost, used: e.view.used, trace: e.view.trace}
}
