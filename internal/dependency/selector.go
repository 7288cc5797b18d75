package dependency

import (
	"cmp"
	"context"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// SelectorFor returns the version or the ref with which a call gets a release. A range stays a range, if the newest
// release that it would then admit is that one. Otherwise it becomes an exact version.
func (v *Variable) SelectorFor(ctx context.Context, r Release) string {
	u := v.Use()
	selector, _ := facts.Selector(u.Call)
	switch pin, _ := u.Call.Pin(); {
	case pin == source.Commit:
		return r.Commit
	case u.Call.Source.Kind.HasTags():
		prefix, _ := source.SplitRef(selector)
		return prefix + r.Name
	}
	return cmp.Or(rangeSelecting(u, v.Available(ctx).Releases, r), r.Name)
}

// rangeSelecting returns a call's constraint, changed in its own style so that it admits a release and no newer one. It
// returns "" if that style does not allow it.
func rangeSelecting(u Use, releases []Release, r Release) string {
	dialect := feature.ModuleDialect(u.Root.Engine.Name)
	written := constraint.Of(dialect, u.Call.Version.Text)
	if written == nil {
		return ""
	}
	moved := constraint.Of(dialect, written.MoveTo(r.Version))
	at, _ := slices.BinarySearchFunc(releases, r, Compare)
	isAdmitted := func(other Release) bool { return other != r && moved.Admits(other.Version) }
	if moved == nil || !moved.Admits(r.Version) || slices.ContainsFunc(releases[at:], isAdmitted) {
		return ""
	}
	return moved.Text()
}
