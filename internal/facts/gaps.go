package facts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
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

func (r *Root) gapsInGraph() (gaps []report.Gap) {
	install := r.Command("get")
	if !r.Online {
		install = "pass --online, or run " + install
	}
	for _, g := range r.Graph.Gaps {
		gap := report.Gap{
			Kind:        gapKinds[g.Kind],
			Reason:      g.Reason,
			Remedy:      cmp.Or(g.Hint, install),
			Location:    r.Site(g.Module, g.Pos).Own,
			BeyondLimit: g.BeyondLimit,
		}
		if g.Barred {
			gap.Kind = report.Policy
		}
		if g.Kind == diag.NotAssembled && g.Hint == "" {
			gap.Remedy = "write it with values that the repository holds, or have CI run init -lockfile=readonly " +
				"through Terragrunt"
		}
		if gap.BeyondLimit && r.Before != nil && slices.Contains(r.Before.Gaps(), gap) {
			// The limit was passed before the change under review, so that change is not held up for it.
			gap.BeyondLimit = false
		}
		if !slices.Contains(gaps, gap) {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// Gaps returns all that was not checked.
// A root with gaps can still be [Root.Whole]. If only its engine version is unknown, it is judged for the newest one.
func (r *Root) Gaps() []report.Gap {
	var gaps []report.Gap
	if r.Unread != nil {
		gaps = append(gaps, *r.Unread)
	}
	gaps = append(gaps, r.gapsInGraph()...)
	for _, p := range r.Providers {
		if p.Published != nil && !p.LookedUp() {
			gaps = append(gaps, report.Gap{
				Kind:     report.LookupFailed,
				Reason:   p.Published.LookupError.Message,
				Remedy:   p.Published.LookupError.Hint,
				Location: r.Place(p),
			})
		} else if p.Unverified {
			gaps = append(gaps, report.Gap{
				Kind: report.UnverifiedHash, Remedy: "pass --online", Location: r.Locate(HashesOf(p.Entry)),
				Reason: fmt.Sprintf("the hashes that this change adds for %s %s",
					p.Address.Short(r.Engine.Name), p.Entry.Version),
			})
		}
	}
	if r.Graph.Empty {
		gaps = append(gaps, report.Gap{
			Kind: report.UnreadFile,
			Reason: fmt.Sprintf("the .tofu files, which this release of %s does not read, and the folder has "+
				"no others", r.Engine.Name.Title()),
			Remedy:   "pass --engine tofu",
			Location: r.Locate(diag.Start(r.Lock.Name)),
		})
	}
	if r.Engine.Source == NotKnown && len(r.RequiredVersion) > 0 {
		first := r.RequiredVersion[0]
		gaps = append(gaps, report.Gap{
			Kind:   report.EngineVersion,
			Reason: "required_version, since " + r.Engine.Silence,
			Remedy: "name the version that CI uses: with --engine-version, as engine_version in .lockaudit.hcl, or " +
				"in a version file",
			Location: r.Site(first.Module, first.Pos).Own,
		})
	}
	if r.Observed != nil && r.Observed.Gap != nil {
		gaps = append(gaps, *r.Observed.Gap)
	}
	return append(gaps, r.policyGaps()...)
}

// Unfinished reports whether a gap leaves a run incomplete: a look-up has failed, or a limit was passed.
func Unfinished(g report.Gap) bool { return g.Kind == report.LookupFailed || g.BeyondLimit }

// NeedsSetting reports whether a key in the config file would close a gap.
func NeedsSetting(g report.Gap) bool { return strings.Contains(g.Remedy, filename.Settings) }

// AwaitsRecord reports whether a root has a remote module that was not seen, and that lock-modules would download and
// record.
func (r *Root) AwaitsRecord() bool {
	unrecorded := func(g modules.Gap) bool { // any other hint names what stands in the way
		return g.Kind == diag.NotInstalled && (g.Hint == "" || g.Hint == "lockaudit lock-modules")
	}
	return !r.Online && slices.ContainsFunc(r.Graph.Gaps, unrecorded) &&
		slices.ContainsFunc(r.Calls, func(c Call) bool {
			return c.Target == nil && c.Source.Kind.IsDownloadable()
		})
}

// MayHideCalls reports whether a root may make calls that its graph does not show, apart from those inside a remote
// module that is simply not installed.
func MayHideCalls(r *Root) bool {
	return r.Unread != nil || len(r.Graph.Faults) > 0 ||
		slices.ContainsFunc(r.Graph.Gaps, func(g modules.Gap) bool { return g.Kind != diag.NotInstalled })
}
