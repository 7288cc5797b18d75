package edit_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

func TestCommentsFollowAMove(t *testing.T) {
	const block = "module \"m\" {\n"
	for _, c := range []struct {
		name        string
		given       string // with SOURCE for the argument, and TAG and COMMIT for what is to be rewritten
		stale       []int
		addsComment bool
	}{
		{"no comment", block + "SOURCE\n}", nil, true},
		{"beside the source", block + "SOURCE # tag: TAG\n}", nil, false},
		{"above the source", block + "  # renovate: datasource=git-tags version=TAG\n  # why\nSOURCE\n}", nil, false},
		{"above the block", "\ufeff// TAG\r\n" + block + "SOURCE\r\n}", nil, false},
		{"with a few words", block + "  /* Commit hash for TAG */\nSOURCE\n}", nil, false},
		{"with a link", block + "  # TAG = https://h.io/net/commit/COMMIT\nSOURCE\n}", nil, false},
		{"prose", "# v1.0.0 broke peering.\n" + block + "  # >= v1.0.0\nSOURCE # see 1.0.0\n}", []int{1, 3, 4}, true},
		{"a link to the tag", block + "  # https://h.io/net/tree/v1.0.0/docs\nSOURCE\n}", []int{2}, true},
		{"another argument", block + "SOURCE\n  # v1.0.0\n  image = 1\n}", []int{3}, true},
		{"code", block + "  # source = \"r?ref=v1.0.0\"\nSOURCE\n}", []int{2}, true},
		{"other tags", "# v1.0.0\n\n# v11.0.0\n" + block + "  # v1.0.0-rc1\nSOURCE\n}\n# v1.0.0", nil, true},
		{"another block", "locals {} # v1.0.0\n" + block + "SOURCE\n}", nil, true},
	} {
		for _, onCommit := range []bool{false, true} {
			from, to, toCommit := "v1.0.0", "v2.0.0", "0a1b2c3"
			if onCommit {
				from, to, toCommit = "0a1b2c3", "4d5e6f7", "4d5e6f7"
			}
			const source = `source="git::https://h.io/net.git?ref=`
			given := strings.NewReplacer("SOURCE", source+from+`"`, "TAG", "v1.0.0", "COMMIT", "0a1b2c3")
			line := source + to + `"`
			if onCommit && c.addsComment {
				line += " # v2.0.0"
			}
			want := strings.NewReplacer("SOURCE", line, "TAG", "v2.0.0", "COMMIT", toCommit).Replace(c.given)
			got, stale := move(t, given.Replace(c.given), to)
			if got != want || !slices.Equal(stale, c.stale) {
				t.Errorf("%s, to %s:\n got %q, stale at %v\nwant %q", c.name, to, got, stale, want)
			}
		}
	}
}

func TestTheWordThatOpensACommentBesideACommitIsItsTag(t *testing.T) {
	const call = "module \"m\" {\n  source = \"git::https://h.io/net.git?ref="
	got, stale := move(t, call+"0a1b2c3\" # 1.0.0, for the audit\n}\n", "4d5e6f7")
	if want := call + "4d5e6f7\" # v2.0.0, for the audit\n}\n"; got != want || stale != nil {
		t.Errorf("got %q, stale at %v", got, stale)
	}
}

func TestJSONGetsNoComment(t *testing.T) {
	const call = `{"module": {"m": {"source": "git::https://h.io/net.git?ref=0a1b2c3"}}}`
	if got, _ := move(t, call, "4d5e6f7"); got != strings.Replace(call, "0a1b2c3", "4d5e6f7", 1) {
		t.Errorf("got %s", got)
	}
}

// move takes the call in a file from v1.0.0 to v2.0.0, by that tag or by its commit. It returns the file, and the lines
// of its stale comments.
func move(t *testing.T, content, to string) (edited string, stale []int) {
	t.Helper()
	name := "main.tf"
	if strings.HasPrefix(content, "{") {
		name += ".json"
	}
	repo := gathertest.Files{name: content}
	call := repo.Root(t).Calls[0].Call
	g := repo.Open(t, gathertest.Options())
	isIgnored := func(string) bool { return false }
	files := edit.New(g.Workspace, edit.Repositories(g.Workspace, g.Request), isIgnored, g.Finder.OwnerOf)
	var err error
	if to == "v2.0.0" {
		err = files.Select(call, to)
	} else {
		err = files.SelectCommit(call, to, "v1.0.0", "v2.0.0")
	}
	if err != nil || !files.Apply() {
		t.Fatalf("no edit: %v", err)
	}
	for _, c := range files.StaleComments {
		stale = append(stale, c.At.Line)
	}
	return string(files.Edit(call.Pos.Filename).New), stale
}
