package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// ModuleChanges sums up what the change under review does to the versions of remote modules.
func ModuleChanges(roots []*facts.Root) []report.ModuleChange {
	var list []report.ModuleChange
	var versions []string
	var before, after facts.CommitTags
	changes := groupChanges(roots, moduleChanges)
	for _, s := range changes {
		versions = append(versions, s.from, s.to)
	}
	for _, r := range roots {
		before, after = append(before, r.Review.TagsLeft...), append(after, r.Review.TagsTaken...)
	}
	shorten := text.CommitShortener(text.ReviewedCommit, versions...)
	for _, s := range changes {
		list = append(list, report.ModuleChange{
			Source: s.address, From: shorten(s.from), To: shorten(s.to), Summary: shorten(s.summary()), Roots: s.roots,
			FromTag: before.Of(s.address, s.from), ToTag: after.Of(s.address, s.to),
		})
	}
	return list
}

// use is a module as one chain of calls brings it in.
type use struct{ chain, origin string }

// usesOf returns a root's remote calls, by what stays the same when a version or the engine changes. The root may be
// nil.
func usesOf(r *facts.Root) map[use]facts.Call {
	uses := map[use]facts.Call{}
	if r != nil {
		for _, call := range r.Calls {
			origin := strings.TrimPrefix(originOf(call), r.Engine.Name.Host()+"/")
			uses[use{call.Caller.Path() + "." + call.Name, origin}] = call
		}
	}
	return uses
}

func originOf(call facts.Call) string { return call.Source.Parsed().Origin() }

// moduleChanges compares a root's remote modules with those at the base of the change.
func moduleChanges(r *facts.Root) (found []change) {
	if r.Library {
		return nil
	}
	now, then := usesOf(r), usesOf(r.Before)
	if r.Before != nil && (facts.MayHideCalls(r) || facts.MayHideCalls(r.Before)) {
		// A call that was not seen is not one that is gone.
		maps.DeleteFunc(now, func(u use, _ facts.Call) bool { return then[u].Call == nil })
		maps.DeleteFunc(then, func(u use, _ facts.Call) bool { return now[u].Call == nil })
	}
	added, gone := map[moduleVersion]bool{}, map[moduleVersion]bool{}
	for u, call := range now {
		if was, had := then[u]; had {
			found = append(found, describeMove(originOf(call), was, call)...)
		} else if call.Caller.Package == nil {
			added[moduleVersion{originOf(call), shownVersion(call)}] = true
		}
	}
	for u, was := range then {
		if _, has := now[u]; !has && was.Caller.Package == nil {
			gone[moduleVersion{originOf(was), shownVersion(was)}] = true
		}
	}
	for m := range added {
		if !gone[m] { // otherwise the call was only renamed
			found = append(found, change{addedOrRemoved, m.origin, "", m.version, m.String() + " added"})
		}
	}
	for m := range gone {
		if !added[m] {
			found = append(found, change{addedOrRemoved, m.origin, m.version, "", m.String() + " removed"})
		}
	}
	slices.SortFunc(found, func(a, b change) int { return cmp.Compare(a.words, b.words) })
	return slices.Compact(found)
}

// moduleVersion is a module in one version.
type moduleVersion struct{ origin, version string }

func (m moduleVersion) String() string { return source.TrimPublicHost(m.origin) + " " + m.version }

// describeMove returns the change to a call that is there both before and after, or none if it takes the same.
func describeMove(origin string, was, now facts.Call) []change {
	from, to := shownVersion(was), shownVersion(now)
	if (selected(was) == "") != (selected(now) == "") && askedFor(was) == askedFor(now) {
		return nil // the call is the same, and only one side shows what it takes
	}
	s := change{minor, origin, from, to, fmt.Sprintf("%s %s to %s", source.TrimPublicHost(origin), from, to)}
	older, newer, sized := versionsOfMove(was, now)
	switch {
	case from == to && relocked(was.Locked, now.Locked):
		s.weight = downgrade
		s.words = moduleVersion{origin, to}.String() + ", with other content in the module lock"
	case from == to:
		return nil
	case sized && older != newer:
		var size string
		s.weight, size = sizeOf(older, newer)
		s.words += ", " + size
	}
	return []change{s}
}

// versionsOfMove returns the versions between which a call moves. It reports false if they do not give the move a size,
// as those of two series of tags do not. Dates give it none either, unless it goes back.
func versionsOfMove(was, now facts.Call) (from, to constraint.Version, sized bool) {
	if !now.Source.Kind.HasTags() {
		from, errFrom := constraint.ParseVersion(shownVersion(was))
		to, errTo := constraint.ParseVersion(shownVersion(now))
		return from, to, errFrom == nil && errTo == nil
	}
	older, hadRelease := source.ParseTag(was.Tag())
	newer, hasRelease := source.ParseTag(now.Tag())
	alike := hadRelease && hasRelease && older.Series == newer.Series && older.IsDated() == newer.IsDated()
	onlyOrdered := newer.IsDated() || newer.Ambiguous
	return older.Version, newer.Version, alike && (!onlyOrdered || newer.Version.LessThan(older.Version))
}

// relocked reports whether two records are for one version, and for different content.
func relocked(was, now *modules.Package) bool {
	return was != nil && now != nil && was.Version == now.Version && was.Hash != now.Hash
}

func shownVersion(call facts.Call) string { return cmp.Or(selected(call), askedFor(call)) }

// selected returns the version that a registry call takes, or "" if that is not known.
func selected(call facts.Call) string {
	if call.Target == nil || call.Target.Package == nil {
		return ""
	}
	return call.Target.Package.Version
}

// askedFor returns the version, range or ref that a call names, as it is shown.
func askedFor(call facts.Call) string {
	switch pin, to := call.Pin(); pin {
	case source.Unpinned:
		return "newest"
	case source.Commit:
		return to
	default:
		return source.Redact(to)
	}
}
