package report

import (
	"cmp"
	"slices"
)

// view decides which parts of a report are shown, and which are folded away. The table and the formats for CI share it.
type view struct {
	report *Report
	opts   TableOptions
	limits limits
}

// newView returns a view with the widest limits.
func newView(r *Report, opts TableOptions) view {
	opts.From = cmp.Or(opts.From, Warning)
	return view{report: r, opts: opts, limits: allLimits[0]}
}

// findings returns the findings that the options ask for.
func (v view) findings() []Finding {
	return slices.DeleteFunc(slices.Clone(v.report.Findings), func(f Finding) bool { return !v.opts.shows(f) })
}

// suppressed returns the suppressed findings if the options ask for them.
func (v view) suppressed() []Finding {
	if v.opts.All || v.opts.Suppressed {
		return v.report.Suppressed
	}
	return nil
}

// inFull reports whether the options ask for some part with nothing folded.
func (o TableOptions) inFull() bool {
	return o.All || o.Gaps || o.Suppressed || len(o.Rules) > 0
}

// errorsOnly reports whether the options leave out every root that has no error.
func (o TableOptions) errorsOnly() bool { return o.From == Error && !o.inFull() }

func (o TableOptions) shows(f Finding) bool {
	if o.inFull() {
		return o.All || slices.Contains(o.Rules, f.Rule)
	}
	return f.Severity.Compare(o.From) >= 0
}
