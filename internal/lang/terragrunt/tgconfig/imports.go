package tgconfig

import (
	"errors"
	"io/fs"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/interp"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// imported is the result of read_terragrunt_config for one file.
// Hundreds of units read the same few files, nearly always with the same result, so units share results where they can.
type imported struct {
	value cty.Value
	cost  int // what each unit that uses the value pays
	used  repo.Usage
}

type importKey struct {
	top, env, name string
	assumesIgnored bool
}

func readConfig(s *scope, c interp.Call, name string) (cty.Value, error) {
	run := s.run
	if path.Base(name) == filename.UnitValues {
		if values, given := run.view.StackValues(path.Dir(name)); given {
			return values, nil
		}
	}
	if inside := run.loader.store.ConfigIn(run.view.Actual(name)); inside != "" {
		name = path.Join(name, inside)
	}
	file, err := run.view.Config(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(c.Args) > 1:
		if v, isAssumed := s.assumeIgnored(c, name); isAssumed {
			return v, nil
		}
		return c.Args[1], nil
	case err != nil:
		return s.unread(c, name, err)
	}
	result, asked := run.imports[name]
	switch {
	case asked && result == nil:
		run.view.Used.Personal = true // where a cycle is cut depends on the file at which the unit entered it
		return c.Unknown("which leads back to itself"), nil
	case !asked:
		run.imports[name] = nil
		result = run.importShared(file, name)
		run.imports[name] = result
	}
	run.view.Used.Add(result.used)
	return c.Settled(result.value), nil
}

// importShared takes another unit's result if there is one. It never waits for a unit that is still evaluating the
// file, because two units that entered a cycle of files at different points would then wait for each other.
func (e *Evaluation) importShared(file *tgfile.File, name string) *imported {
	key := importKey{e.view.Top, e.envKey, name, e.assumesIgnored}
	if shared, ok := e.loader.imports.Peek(key); ok && e.meter.Spend(shared.cost) {
		return shared
	}
	result := e.importAnew(file, name)
	if !result.used.Personal {
		e.loader.imports.Get(key, func() *imported { return result })
	}
	return result
}

// importAnew evaluates a file, and records what that file uses apart from what its reader has used.
func (e *Evaluation) importAnew(file *tgfile.File, name string) *imported {
	outer := e.view.Used
	defer func() { e.view.Used = outer }()
	e.view.Used = repo.NewUsage()
	e.view.Used.Personal = e.view.Place.Actual(name) != name

	var value cty.Value
	var fits bool
	cost, limited := e.meter.Measure(func() {
		s := newScope(e, file, path.Dir(name), path.Dir(name))
		s.includes = readIncludes(s)
		value = objectOf(merge(s))
		fits = e.meter.Weigh(value)
	})
	if !fits {
		value = trace.UnknownAt(diag.Start(file.Name), interp.BeyondLimits)
	}
	if limited || !fits {
		e.view.Used.Personal = true // another unit may have more of its budget left
	}
	return &imported{value, cost, e.view.Used}
}
