package lockmodules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Result is what became of each module lock. A repository has a single module lock, unless some folders keep their own.
type Result struct {
	Locks   []Lock    `json:"locks"`
	Skipped []Skipped `json:"skipped"`
}

// Lock is what became of one module lock file.
type Lock struct {
	Path    string   `json:"path"`
	Written bool     `json:"written"`
	Calls   int      `json:"calls"`
	Changes []string `json:"changes"`

	shown []string // Changes, with the tag of each commit
}

// Skipped is a reason why some calls have no record.
type Skipped struct {
	Status   edit.Status     `json:"status"`
	Reason   string          `json:"reason"`
	Remedy   string          `json:"remedy"`
	Location report.Location `json:"location"`
}

// Has reports whether any call was skipped with the given status.
func (result *Result) Has(status edit.Status) bool {
	return slices.ContainsFunc(result.Skipped, func(s Skipped) bool { return s.Status == status })
}

// maxReasons is how many reasons are shown. The rest are only counted.
const maxReasons = 10

// Draw lists the changes, and what could not be recorded.
func (result *Result) Draw(page *screen.Page) {
	for _, l := range result.Locks {
		shorten := text.CommitShortener(text.ShortCommit, l.shown...)
		edit.DrawChanges(page, l.shown, func(change string) { page.Wrapf("%s", shorten(change)) })
	}
	shown := map[string]bool{}
	for _, s := range result.Skipped {
		if !shown[s.Reason] && len(shown) < maxReasons {
			page.Break()
			page.Line(screen.Span{Style: screen.Yellow, Text: "not recorded"}, screen.Span{Text: ": " + s.Reason})
			page.Wrapf("  %s", s.Location)
			page.Linef("  remedy: %s", s.Remedy)
			shown[s.Reason] = true
		}
	}
	if rest := len(result.Skipped) - len(shown); rest > 0 {
		page.Break()
		page.Linef("and in %s (--format json has them all)", text.Count(rest, "more place"))
	}
	page.Break()
	for _, l := range result.Locks {
		page.Prose(screen.Span{Style: screen.Bold, Text: l.summary()})
	}
}

// summary returns the sentence that says whether the module lock was written, and how many calls it records.
func (l Lock) summary() string {
	switch calls := text.Count(l.Calls, "remote call"); {
	case l.Written:
		return fmt.Sprintf("Wrote %s, with %s.", l.Path, calls)
	case l.Calls > 0:
		return fmt.Sprintf("%s is unchanged, with %s.", l.Path, calls)
	}
	return fmt.Sprintf("No remote call was recorded, so %s was not written.", l.Path)
}

// resolvedTo returns the version of a record, or else the start of its commit or its hash.
func resolvedTo(p *modules.Package) string {
	return cmp.Or(p.Version, fmt.Sprintf("%.*s", text.ReviewedCommit, cmp.Or(p.Commit, p.Hash)))
}

// taggedBy returns a [resolvedTo] that gives a commit whole, and with its tag.
func taggedBy(tags facts.CommitTags) func(*modules.Package) string {
	return func(p *modules.Package) string {
		if p.Version != "" || p.Commit == "" {
			return resolvedTo(p)
		}
		origin, _, _ := strings.Cut(p.Name, "?")
		return text.Tagged(p.Commit, tags.Of(origin, p.Commit))
	}
}

// changesBetween returns a line for each record that is new, changed or dropped. old is nil if there was
// no module lock.
func changesBetween(old, lock *modules.Lock, resolved func(*modules.Package) string) []string {
	var changes []string
	gone := maps.Collect(old.All())
	for call, now := range lock.All() {
		switch was := gone[call]; {
		case was == nil:
			changes = append(changes, fmt.Sprintf("recorded %s as %s", call, resolved(now)))
		case resolved(was) != resolved(now):
			changes = append(changes, fmt.Sprintf("moved %s from %s to %s", call, resolved(was), resolved(now)))
		case was.Hash != now.Hash:
			changes = append(changes, fmt.Sprintf("recorded other content for %s, still at %s", call, resolved(now)))
		}
		delete(gone, call)
	}
	for _, call := range slices.Sorted(maps.Keys(gone)) {
		changes = append(changes, "dropped "+call+", which no root uses")
	}
	return changes
}
