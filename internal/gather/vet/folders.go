package vet

import (
	"context"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// partsOf returns a call's selection by each folder that a deny block may name it by. One commit may be a release of
// several modules, so only the tags of the call's own series give its version.
func (v *Vetter) partsOf(ctx context.Context, r *facts.Root, call *modules.Call, sel selection) []selection {
	folder, tag := call.Source.Actual().Subdir, call.Tag()
	series := source.SeriesOf(tag)
	if !call.Source.Kind.HasTags() || len(sel.versions) > 0 {
		return sel.byFolder(folder, series)
	}
	var tags []string
	if isDownloaded(call) {
		tags = v.tags(ctx, r, call)
	}
	// The folder comes first, so that no comment gets a commit past the policy.
	if i := slices.IndexFunc(tags, func(t string) bool { return source.IsForFolder(t, folder) }); i >= 0 {
		series = source.SeriesOf(tags[i])
	}
	sel.versions = versionsOf(slices.DeleteFunc(tags, func(t string) bool { return source.SeriesOf(t) != series })...)
	if len(sel.versions) == 0 && series == "" && folder != "" {
		series = path.Base(folder) // what it is likely to be named
	}
	return sel.byFolder(folder, series)
}

// byFolder returns the selection under each of some folders, apart from empty ones.
func (sel selection) byFolder(folders ...string) (parts []selection) {
	for _, folder := range folders {
		if folder != "" {
			part := sel
			part.address = sel.address.In(folder)
			parts = append(parts, part)
		}
	}
	return parts
}
