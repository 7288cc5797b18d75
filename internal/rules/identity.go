package rules

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// identity is what stays the same about a hit when lines move.
type identity struct {
	rule                   *Rule
	subject, message, file string
}

var placeInMessage = regexp.MustCompile(`( in \S+)? on line \d+`)

func (h hit) identity() identity {
	id := identity{h.rule, h.subject, strings.ReplaceAll(h.message, "../", ""), h.at.File}
	if len(h.blamed) > 0 && h.subject == h.blamed[0].Location.File {
		id.subject = "" // a fault's subject is its file
	}
	if strings.Contains(h.message, " on line ") {
		id.message = placeInMessage.ReplaceAllString(id.message, "")
	}
	return id
}

// fingerprints names each cause alike wherever the command is run. Those that are alike are numbered down their file.
func fingerprints(run *facts.Run, all []*merged) map[*merged]string {
	prints, taken := make(map[*merged]string, len(all)), map[identity]int{}
	byLine := func(a, b *merged) int { return cmp.Compare(a.first.at.Line, b.first.at.Line) }
	for _, m := range slices.SortedStableFunc(slices.Values(all), byLine) {
		id := m.first.identity()
		taken[id]++
		file := workspace.Rel(run.Top, path.Join(run.WorkDir, id.file))
		sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %d %t", id.rule.Name, id.subject, id.message, file, taken[id], m.reason != ""))
		prints[m] = fmt.Sprintf("%.16x", sum)
	}
	return prints
}
