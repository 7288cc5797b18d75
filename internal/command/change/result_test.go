package change

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

func use(r *facts.Root, name string) dependency.Use {
	return dependency.Use{Dependency: dependency.Dependency{Kind: dependency.Provider, Name: name}, Root: r}
}

func TestAResultHasEachItemOfTheLogOnce(t *testing.T) {
	for name, c := range map[string]struct {
		fill   func(l *Log, a, b *facts.Root)
		status edit.Status
		want   string
	}{
		"only a lock file changes": {func(*Log, *facts.Root, *facts.Root) {}, Changed, "Nothing. 1 file changed.\n"},
		"moves": {func(l *Log, a, b *facts.Root) {
			l.Moved(use(a, "tls"), "", "4.0.0", "a module needs it")
			l.Moved(use(a, "aws"), "4.10.0", "6.0.0", "")
			l.Moved(use(b, "aws"), "4.9.0", "6.0.0", "")
			l.Warn(b, "careful")
			l.Warn(a, "careful")
		}, Changed, `Moves
  aws   4.9.0, 4.10.0 -> 6.0.0   2 roots   crosses major versions 5, 6
  tls   none -> 4.0.0            a         a module needs it

warning: careful (a, b)

Moved. 1 file changed.
`},
		"a failed look-up hides the moves": {func(l *Log, a, b *facts.Root) {
			l.Moved(use(a, "aws"), "5.0.0", "6.0.0", "")
			l.Warn(a, "careful")
			l.AddError(b, diag.Unanswered.Errorf("wait", "no answer"))
		}, edit.Unanswered, `in the way: no answer
  holds back 1 root: b
  remedy: wait

Stopped. No file was changed.
`},
		"a refusal outweighs a failed look-up": {func(l *Log, a, b *facts.Root) {
			l.AddError(a, diag.Unanswered.Errorf("wait", "no answer"))
			l.Refuse(b, diag.Start(nameOf("b/main.tf")), "shared", "split it")
			l.Refuse(a, diag.Span{}, "shared", "split it")
		}, edit.Refused, `in the way: shared
  at b/main.tf:1
  holds back 2 roots: a, b
  remedy: split it

in the way: no answer
  holds back 1 root: a
  remedy: wait

Stopped. No file was changed.
`},
	} {
		t.Run(name, func(t *testing.T) {
			d := begin(t, gathertest.Files{"a/main.tf": root, "b/main.tf": root})
			d.Files.AddEdits([]safewrite.Edit{{Path: gathertest.Top + "/a/.terraform.lock.hcl", New: []byte("new")}})
			d.Log.Summaries = Summaries{Changed: "Moved.", Unchanged: "Nothing.", Stopped: "Stopped."}
			c.fill(d.Log, d.Dependents.Chosen[0], d.Dependents.Chosen[1])
			result, page := d.result(), new(screen.Page)
			result.Draw(page)
			if result.Status != c.status || page.String() != c.want {
				t.Errorf("got %s:\n%s\nwant %s:\n%s", result.Status, page, c.status, c.want)
			}
		})
	}
}

func TestMarkdownEscapesWhatTheUserWrote(t *testing.T) {
	result := &Result{
		Status: Changed, Summary: "Moved.", Files: []string{"a", "b"},
		Moves: []Move{{Name: "a|b", To: "2", shownFrom: []string{"1"}, shownTo: []string{"2"}, Roots: []string{"dev"}}},
		Edits: []Edit{{File: "a", Line: 3, To: "2"}, {File: "b", Line: 4, To: "2", WidenedFor: []string{"prod"}}},
	}
	const want = `### Moved

2 files changed.

| Dependency | Version | Roots | Note |
|---|---|---|---|
| a\|b | 1 → 2 | dev |  |

<details><summary>2 edits</summary>

- added "2" in a:3, b:4, widened for prod

</details>
`
	var got strings.Builder
	if err := result.WriteMarkdown(&got); err != nil || got.String() != want {
		t.Errorf("got %v and\n%s", err, &got)
	}
}

func TestMajorsBetween(t *testing.T) {
	for _, c := range []struct {
		from, to uint64
		want     []uint64
	}{{5, 5, nil}, {4, 6, []uint64{5, 6}}, {6, 5, []uint64{6}}, {1, 20240101, []uint64{20240101}}} {
		got := majorsBetween(constraint.Version{Major: c.from}, constraint.Version{Major: c.to})
		if !slices.Equal(got, c.want) {
			t.Errorf("%d to %d: got %v", c.from, c.to, got)
		}
	}
}

func TestManualRemedy(t *testing.T) {
	for err, want := range map[error]string{
		edit.ErrOutside:     `write "2" there, in the repository that holds it, and run this again`,
		edit.ErrGenerated:   `write "2" in what the file is generated from, generate it, and run this again`,
		errors.New("other"): `change it by hand so that it gives "2", and run this again`,
	} {
		if got := edit.ManualRemedy(err, "2"); got != want {
			t.Errorf("%v: got %s", err, got)
		}
	}
}
