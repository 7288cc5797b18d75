package report

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/text"
)

// shellWord matches what [text.Shell] makes, also as the value of a flag.
var shellWord = regexp.MustCompile(`\$'(?:[^'\\]|\\.)*'|'(?:'\\''|[^'])*'|[^\s=]+`)

// split returns the finding as each of its roots and libraries sees it: without the commands and locks of the others.
func (f Finding) split() map[string]Finding {
	folders := slices.Concat(f.Roots, f.Libraries)
	byWord := map[string]string{}
	for _, folder := range folders {
		byWord[text.Shell(folder)] = folder
	}
	const shared = "" // the key of what concerns them all
	remedies := map[string][]string{}
	for line := range strings.SplitSeq(f.Remedy, "\n") {
		for _, folder := range foldersIn(line, byWord) {
			remedies[folder] = append(remedies[folder], line)
		}
	}
	related := map[string][]Evidence{}
	for _, e := range f.Related {
		folder := shared
		if e.Via == "" {
			folder = byWord[text.Shell(path.Dir(e.Location.File))]
		}
		related[folder] = append(related[folder], e)
	}
	home := byWord[text.Shell(path.Dir(f.Location.File))]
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

// foldersIn returns the folders that a line names, or else one empty name.
func foldersIn(line string, byWord map[string]string) []string {
	var folders []string
	for _, word := range shellWord.FindAllString(line, -1) {
		if folder, ok := byWord[word]; ok {
			folders = append(folders, folder)
		}
	}
	if len(folders) == 0 {
		return []string{""}
	}
	return text.Distinct(folders)
}
