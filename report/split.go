package report

import (
	"path"
	"slices"
)

// split returns the finding as each of its roots and libraries sees it, by folder: without the commands and the lock
// files of the others.
func (f Finding) split() map[string]Finding {
	const shared = "" // the key of whatever concerns them all
	folders := map[string]string{}
	for _, folder := range f.folders() {
		folders[folder] = folder
	}
	steps := map[string][]Step{}
	for _, step := range f.steps() {
		steps[step.Root] = append(steps[step.Root], step)
	}
	related := map[string][]Evidence{}
	for _, e := range f.Related {
		folder := shared
		if e.Via == "" {
			folder = folders[path.Dir(e.Location.File)]
		}
		related[folder] = append(related[folder], e)
	}

	home := folders[path.Dir(f.Location.File)]
	parts := map[string]Finding{}
	for folder := range folders {
		part := f
		part.Roots, part.Libraries = nil, nil
		part.Remedy, part.Steps = "", slices.Concat(steps[shared], steps[folder])
		part.Related = slices.Concat(related[shared], related[folder])
		if own := related[folder]; len(own) > 0 && home != shared && home != folder {
			part.Location = own[0].Location
		}
		parts[folder] = part
	}
	return parts
}
