package report

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render/inert"
)

// runsIn finds the folder that a command runs in, as [inert.Shell] has quoted it.
var runsIn = regexp.MustCompile(` (?:-chdir|--working-dir)=(\$'(?:[^'\\]|\\.)*'|'(?:'\\''|[^'])*'|\S+)`)

// split returns the finding as each of its roots and libraries sees it: without the commands and locks of the others.
func (f Finding) split() map[string]Finding {
	folders := slices.Concat(f.Roots, f.Libraries)
	byWord := map[string]string{}
	for _, folder := range folders {
		byWord[inert.Shell(folder)] = folder
	}
	const shared = "" // the key of what concerns them all
	remedies := map[string][]string{}
	for line := range strings.SplitSeq(f.Remedy, "\n") {
		folder := shared
		if match := runsIn.FindStringSubmatch(line); match != nil {
			folder = byWord[match[1]]
		}
		remedies[folder] = append(remedies[folder], line)
	}
	related := map[string][]Evidence{}
	for _, e := range f.Related {
		folder := shared
		if e.Via == "" {
			folder = byWord[inert.Shell(path.Dir(e.Location.File))]
		}
		related[folder] = append(related[folder], e)
	}
	home := byWord[inert.Shell(path.Dir(f.Location.File))]
	parts := map[string]Finding{}
	for _, folder := range folders {
		part := f
		part.Roots, part.Libraries = nil, nil
		part.Remedy = strings.Join(slices.Concat(remedies[shared], remedies[folder]), "\n")
		part.Related = slices.Concat(related[shared], related[folder])
		if own := related[folder]; len(own) > 0 && home != shared && home != folder {
			part.Location = own[0].Location
		}
		parts[folder] = part
	}
	return parts
}
