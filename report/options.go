package report

import "slices"

// Options is what the formats for CI need to know beyond the report. Its zero value will do.
type Options struct {
	Table  TableOptions // also how much the annotations and the Markdown show
	FailOn Severity     // the least that fails a JUnit case; an error always does
	Strict bool         // any gap makes the run incomplete, as a failed look-up always does

	Rules []RuleHelp // for SARIF and HTML

	AllSARIF bool                 // SARIF has every finding and location, even beyond the limits of code scanning
	Warn     func(message string) // is told of the findings that SARIF leaves out; it may be nil

	// Locate returns a file's path from the top of the repository, and whether the repository has such a file.
	// If it is nil, every path is taken to be such a path already.
	Locate func(file string) (path string, exists bool)
}

// RuleHelp explains a rule.
type RuleHelp struct {
	Name     string
	Severity Severity // by default
	Summary  string
	Reason   string
	Example  string
	Remedy   string
}

// locate returns a location with its path from the top of the repository, and whether that file exists.
func (o Options) locate(l Location) (located Location, exists bool) {
	if o.Locate == nil || l.File == "" {
		return l, l.File != ""
	}
	l.File, exists = o.Locate(l.File)
	return l, exists
}

// failsOn reports whether a finding fails a JUnit case.
func (o Options) failsOn(f Finding) bool {
	return f.Severity == Error || slices.Contains(severities, o.FailOn) && f.Severity.Compare(o.FailOn) >= 0
}

// incomplete reports whether a gap makes the run incomplete.
func (o Options) incomplete(g Gap) bool { return o.Strict || g.Kind == LookupFailed || g.BeyondLimit }
