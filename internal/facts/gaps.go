package facts

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

var gapKinds = map[diag.GapKind]report.GapKind{
	diag.NotInstalled: report.RemoteModule,
	diag.NotEvaluated: report.ComputedSource,
	diag.NotRead:      report.UnreadFile,
	diag.NotFetched:   report.LookupFailed,
	diag.NotAssembled: report.TerragruntUnit,
}

// Gaps returns all that was not checked.
// A root with gaps can still be [Root.Whole]. If only its engine version is unknown, it is judged for the newest one.
func (r *Root) Gaps() []report.Gap {
	l := gapList{root: r}
	if r.Unread != nil {
		l.add(*r.Unread)
	}
	l.addGraph()
	for _, call := range r.Calls {
		if gap := r.FallbackGap(call.Call); gap != nil {
			l.add(*gap)
		}
	}
	l.addProviders()
	l.addEngine()
	if r.Observed != nil && r.Observed.Gap != nil {
		l.add(*r.Observed.Gap)
	}
	l.addPolicy()
	return l.gaps
}

// gapList collects the gaps of one root, in the form that a report shows.
type gapList struct {
	root *Root
	gaps []report.Gap
}

func (l *gapList) add(gap report.Gap) { l.gaps = append(l.gaps, gap) }

// addGraph adds the parts of the module graph that were not seen. A module that is called twice has its gaps once.
func (l *gapList) addGraph() {
	r, start := l.root, len(l.gaps)
	for _, g := range r.Graph.Gaps {
		gap := describeGap(r, g)
		if gap.BeyondLimit && r.Before != nil && slices.Contains(r.Before.Gaps(), gap) {
			// The limit was passed before the change under review, so it does not make this run incomplete.
			gap.BeyondLimit = false
		}
		if !slices.Contains(l.gaps[start:], gap) {
			l.add(gap)
		}
	}
}

// describeGap converts a gap of the graph. One that has no hint gets the usual remedy of its kind.
func describeGap(r *Root, g modules.Gap) report.Gap {
	gap := report.Gap{
		Kind:        gapKinds[g.Kind],
		Reason:      g.Reason,
		Cause:       strings.TrimSpace(g.Cause),
		Location:    r.Site(g.Module, g.Pos).Own,
		BeyondLimit: g.BeyondLimit,
	}
	if g.ForbiddenByPolicy {
		gap.Kind = report.Policy
	}
	switch {
	case g.Hint != "":
		gap.Remedy = g.Hint
	case g.Kind == diag.NotAssembled:
		gap.Remedy = "write it with values that the repository holds, " +
			"or have CI run init -lockfile=readonly through Terragrunt"
	case r.Online:
		gap.Remedy = r.Command(Get)
	default:
		gap.Remedy = "pass --online, or run " + r.Command(Get)
	}
	return gap
}

// FallbackGap returns the gap of a call whose module could not be downloaded and was read from an earlier copy, if its
// source may have other content by now. Otherwise it returns nil. The root is judged by that copy.
func (r *Root) FallbackGap(call *modules.Call) *report.Gap {
	if call.Fallback == nil || call.Target == nil {
		return nil
	}
	if pin, _ := call.Pin(); pin.FixesContent() {
		return nil
	}
	cause := "was read from " + CopyOf(call) + ", and may have changed since"
	if !call.Source.IsPrivate() { // the words name its host
		cause += ": " + call.Fallback.Message
	}
	return &report.Gap{
		Kind:     report.RemoteModule,
		Reason:   call.Label() + " " + cause,
		Cause:    cause,
		Remedy:   call.Fallback.Hint,
		Location: r.Site(call.Caller, call.Pos).Own,
	}
}

// CopyOf names the copy that a call's module was read from, where that is not a download.
func CopyOf(call *modules.Call) string {
	if call.Target.Package.From == modules.Recorded {
		return "the module lock"
	}
	return "the copy that init has installed"
}

// addProviders adds the look-ups that failed, and the new hashes that could not be verified.
func (l *gapList) addProviders() {
	r := l.root
	for _, p := range r.Providers {
		switch {
		case p.LookupFailed():
			err := p.Published.LookupError
			l.add(report.Gap{Kind: report.LookupFailed, Reason: err.Message, Remedy: err.Hint, Location: r.Place(p)})
		case len(p.Unmirrored()) > 0 && p.Release.Shortfall(p.Entry, r.Platforms) == 0: // or else it is an error
			l.addUnmirrored(p)
		case p.Unverified:
			name := p.Address.Short(r.Engine.Name)
			l.add(report.Gap{
				Kind:     report.UnverifiedHash,
				Reason:   fmt.Sprintf("the hashes that this change adds for %s %s", name, p.Entry.Version),
				Remedy:   "pass --online",
				Location: r.Locate(HashesOf(p.Entry)),
			})
		}
	}
}

// addUnmirrored adds the platforms whose hashes were only counted, since a mirror has no package to compare them with.
func (l *gapList) addUnmirrored(p *Provider) {
	r, platforms, mirror := l.root, text.Join(p.Unmirrored()), p.Published.Mirror
	l.add(report.Gap{
		Kind: report.UnverifiedHash,
		Reason: fmt.Sprintf("the hashes of %s %s for %s, since %s has no such package",
			p.Address.Short(r.Engine.Name), p.Entry.Version, platforms, mirror.Name),
		Remedy:   mirror.RemedyForLocked("the packages for " + platforms),
		Location: r.Locate(HashesOf(p.Entry)),
	})
}

// addEngine adds what was not checked since the engine reads none of the root's files, or its version is not known.
func (l *gapList) addEngine() {
	r := l.root
	if r.Graph.Empty {
		const reason = "the .tofu files, which this release of %s does not read, and the folder has no others"
		l.add(report.Gap{
			Kind:     report.UnreadFile,
			Reason:   fmt.Sprintf(reason, r.Engine.Name.Title()),
			Remedy:   "pass --engine tofu",
			Location: r.Locate(diag.Start(r.Lock.Name)),
		})
	}
	if lacksEngineVersion(r) {
		first := r.RequiredVersion[0]
		l.add(report.Gap{
			Kind:   report.EngineVersion,
			Reason: "required_version, since " + r.Engine.WhyNoVersion,
			Remedy: "name the version that CI uses: " +
				"with --engine-version, as engine_version in .lockaudit.hcl, or in a version file",
			Location: r.Site(first.Module, first.Pos).Own,
		})
	}
}

// Unfinished reports whether a gap leaves a run incomplete: a look-up has failed, or a limit was passed.
func Unfinished(g report.Gap) bool { return g.Kind == report.LookupFailed || g.BeyondLimit }

// GapsNeedingInputs returns the gaps of the graph that a key in the config file would close, such as env or var_files.
func (r *Root) GapsNeedingInputs() (gaps []report.Gap) {
	for _, g := range r.Graph.Gaps {
		if g.NeedsSetting {
			gaps = append(gaps, describeGap(r, g))
		}
	}
	return gaps
}

// NeedsSetting reports whether a key in the config file would close one of a root's gaps.
func NeedsSetting(r *Root) bool { return lacksEngineVersion(r) || len(r.GapsNeedingInputs()) > 0 }

// lacksEngineVersion reports whether a root has a required_version that cannot be checked.
func lacksEngineVersion(r *Root) bool {
	return r.Engine.Source == NotKnown && len(r.RequiredVersion) > 0
}

// AwaitsRecord reports whether a root has a remote module that was not seen, and that lock-modules
// would download and record.
func (r *Root) AwaitsRecord() bool {
	recordable := func(g modules.Gap) bool { // any other hint names what stands in the way
		return g.NotRecorded || g.Kind == diag.NotInstalled && g.Hint == ""
	}
	unseen := func(c Call) bool { return c.Target == nil && c.Source.IsRemote() }
	return !r.Online && slices.ContainsFunc(r.Graph.Gaps, recordable) && slices.ContainsFunc(r.Calls, unseen)
}

// MayHideCalls reports whether a root may make calls that its graph does not show, apart from those inside a remote
// module that is simply not installed.
func MayHideCalls(r *Root) bool {
	return r.Unread != nil || len(r.Graph.Faults) > 0 ||
		slices.ContainsFunc(r.Graph.Gaps, func(g modules.Gap) bool { return g.Kind != diag.NotInstalled })
}
