package parsed

import (
	"bytes"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
)

// parses runs once over some contents, and returns those that had to be parsed.
func parses(dir cache.Dir, day int, contents ...string) (fresh string) {
	s := Open(dir, "repository", time.Unix(0, 0).AddDate(0, 0, day))
	defer s.Save()
	for _, content := range contents {
		code := func(c *Coder, passage *string) { Quote(c, passage, len("say ")) }
		facts := s.Get("kind", []byte("say "+content), func() Facts { fresh += content; return Encode(&content, code) })
		if *Decode(facts, "", code) != content {
			return "wrong facts"
		}
	}
	return fresh
}

func TestEachContentIsParsedOnceUntilItIsLongIdle(t *testing.T) {
	dir := cache.Dir(t.TempDir())
	for i, got := range []string{
		parses(dir, 0, "a", "b", "a"), parses(dir, 1, "b", "c"), parses(dir, 2, "a", "b", "c"),
		parses(dir, maxIdleDays+1, "d"), parses(dir, maxIdleDays+1, "a", "b"), parses("", 0, "a", "a"),
	} {
		if want := []string{"ab", "c", "", "d", "a", "a"}[i]; got != want {
			t.Errorf("run %d parsed %q, want %q", i+1, got, want)
		}
	}
}

func TestAnotherBuildsPackIsNotRead(t *testing.T) {
	dir, own := cache.Dir(t.TempDir()), build
	t.Cleanup(func() { build = own })
	parses(dir, 0, "a")
	build = func() string { return "another" }
	if got := parses(dir, 0, "a"); got != "a" || own() == "" {
		t.Errorf("parsed %q, and this build is %q", got, own())
	}
}

func TestNoPassageIsSaved(t *testing.T) {
	dir := cache.Dir(t.TempDir())
	parses(dir, 0, "hunter2")
	if saved, ok := dir.Read(shelf, "repository"); !ok || bytes.Contains(saved, []byte("hunter2")) {
		t.Errorf("saved %q", saved)
	}
}
