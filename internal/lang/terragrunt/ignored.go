package terragrunt

import "github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"

// retryWithIgnoredFiles reads the unit u again, as if the pipeline had written the missing files that git ignores.
// If that ends one of u's errors, it returns the new unit, with that error as a [MissingFile]. Otherwise it returns u.
func (f unitFile) retryWithIgnoredFiles(u *Unit) *Unit {
	f.place = new(*f.place)
	if f.place.ValuesWithIgnored != nil {
		f.place.Values = *f.place.ValuesWithIgnored
	}
	opts := f.opts // the unit keeps f.opts, since its later evaluations are of the files that are here
	opts.AssumeIgnoredFiles = true
	retried := f.read(f.reader.configs.Begin(opts))
	result, remaining := u, retried.outcome.errorPositions()
	for _, invalid := range u.outcome.Errors {
		if !remaining[invalid.Pos] {
			missing := MissingFile{Pos: invalid.Pos, Message: invalid.Message, Optional: true}
			retried.Missing = append(retried.Missing, missing)
			result = retried
		}
	}
	return result
}

// retryWithIgnoredFiles expands the stack again, as if the pipeline had written the missing files that git ignores.
// If that ends one of the stack's errors, it returns the new expansion. Otherwise it returns e, in which each unit has
// then been told the values that it would get with those files.
func (e *expansion) retryWithIgnoredFiles(stack *tgconfig.Place) *expansion {
	opts := e.opts
	opts.AssumeIgnoredFiles = true
	retried := e.reader.expandStack(stack, opts)
	if len(retried.errors) < len(e.errors) {
		return retried
	}
	places := map[string]*tgconfig.Place{}
	for _, p := range retried.planned {
		places[p.place.Dir] = p.place
	}
	for _, p := range e.planned {
		if twin := places[p.place.Dir]; twin != nil && twin.Home != "" {
			p.place.ValuesWithIgnored = &twin.Values
		}
	}
	return e
}
