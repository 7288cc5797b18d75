package unpack

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

type entry struct {
	name    string
	mode    fs.FileMode
	content string
}

func zipOf(t *testing.T, entries ...entry) *zip.Reader {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, e := range entries {
		header := &zip.FileHeader{Name: e.name}
		header.SetMode(e.mode)
		f, err := w.CreateHeader(header)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = f.Write([]byte(e.content)) // a folder takes no content
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	if err != nil {
		t.Fatal(err)
	}
	return archive
}

func unpackIn(ctx context.Context, t *testing.T, dir string, archive *zip.Reader, opts Options) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	return errors.Join(Zip(ctx, archive, root, opts), root.Close())
}

// hostileEntries draws names and targets from so few steps that entries often lie behind each other's links.
func hostileEntries(random *rand.Rand, outside string) (entries []entry) {
	draw := func(steps ...string) string {
		parts := make([]string, 1+random.IntN(3))
		for i := range parts {
			parts[i] = steps[random.IntN(len(steps))]
		}
		return strings.Join(parts, "/")
	}
	for range 1 + random.IntN(5) {
		e := entry{name: draw("a", "b", "c", "."), content: draw("a", "b", ".", "..", "..", "..", "victim")}
		modes := []fs.FileMode{0o644, fs.ModeSetuid | 0o777, fs.ModeDir, fs.ModeSymlink, fs.ModeSymlink, fs.ModeDevice}
		e.mode = modes[random.IntN(len(modes))]
		switch random.IntN(12) {
		case 0:
			e.name = draw("a", "..", `..\..`, "victim", "")
		case 1:
			e.name = outside + "/victim"
		case 2:
			e.content = outside + "/" + e.content
		}
		entries = append(entries, e)
	}
	return entries
}

// checkConfined counts the links below top. It fails if anything but the victim lies or leads outside target.
func checkConfined(top, target, victim string) (links int, _ error) {
	isInside := func(name string) bool { return strings.HasPrefix(name+"/", target+"/") }
	err := filepath.WalkDir(top, func(name string, found fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, _ := found.Info()
		switch leadsTo, linkErr := filepath.EvalSymlinks(name); {
		case !isInside(name) && !strings.HasPrefix(filepath.ToSlash(victim)+"/", filepath.ToSlash(name)+"/"):
			return errors.New(name + " was made")
		case isInside(name) && linkErr == nil && !isInside(leadsTo):
			return errors.New(name + " leads to " + leadsTo)
		case info.Mode()&^(fs.ModePerm|fs.ModeDir|fs.ModeSymlink) != 0:
			return errors.New(name + " has the mode " + info.Mode().String())
		case found.Type() == fs.ModeSymlink:
			links++
		}
		return nil
	})
	return links, err
}

func TestHostileArchivesStayInTheirFolder(t *testing.T) {
	systemtest.NeedLinks(t)
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	outside := filepath.Join(top, "1", "2", "3")
	victim, target := filepath.Join(outside, "victim"), filepath.Join(outside, "target")
	if err := errors.Join(os.MkdirAll(outside, 0o755), os.WriteFile(victim, []byte("mine"), 0o600)); err != nil {
		t.Fatal(err)
	}
	random, links, refusals := rand.New(rand.NewPCG(1, 1)), 0, 0
	for range 3000 {
		entries := hostileEntries(random, outside)
		opts := Options{Links: random.IntN(4) > 0, ExactModes: random.IntN(2) == 0}
		if unpackIn(t.Context(), t, target, zipOf(t, entries...), opts) != nil {
			refusals++
		}
		made, err := checkConfined(top, target, victim)
		links += made
		if content, _ := os.ReadFile(victim); err != nil || string(content) != "mine" {
			t.Fatalf("%v, and the victim has %q, after %+v with %+v", err, content, entries, opts)
		}
		if err := os.RemoveAll(target); err != nil {
			t.Fatal(err)
		}
	}
	if links < 100 || refusals < 100 {
		t.Errorf("only %d links were made, and %d archives refused", links, refusals)
	}
}

func TestLinksStayInside(t *testing.T) {
	for link, want := range map[[2]string]bool{
		{"a", "b"}: true, {"a/b", "../c/d"}: true, {"a/b", ".."}: true, {"a", "./b/"}: true,
		{"a", "a:b"}: runtime.GOOS != "windows", // there it names a drive
		{"a", ".."}:  false, {"a/b", "../.."}: false, {"a", "/etc"}: false, {"a", ""}: false,
		{"a/b", "../folder/../c"}: true, {"a/b", "../top/.."}: false, {"a/b", "../gone/.."}: false,
	} {
		archive := zipOf(t, entry{"folder/file", 0o644, ""}, entry{"top", fs.ModeSymlink, "."},
			entry{link[0], fs.ModeSymlink, link[1]})
		if got := Links(archive)[link[0]]; got != (Link{link[1], want}) {
			t.Errorf("%s -> %s: got %+v", link[0], link[1], got)
		}
	}
}

func TestModesAndLinksFollowTheOptions(t *testing.T) {
	systemtest.SkipOnWindows(t, "modes of files")
	archive := zipOf(t,
		entry{"run", 0o644, "first"}, entry{"run", 0o751, "second"}, entry{"data", 0o666, ""},
		entry{"link", fs.ModeSymlink | 0o777, "run"}, entry{"out", fs.ModeSymlink | 0o777, "../x"})
	for _, opts := range []Options{{}, {ExactModes: true, Links: true}} {
		dir := t.TempDir()
		if err := unpackIn(t.Context(), t, dir, archive, opts); err != nil {
			t.Fatal(err)
		}
		want := map[string]string{"run": "second", "link": "run", "out": "../x"}
		if opts.Links {
			want["link"] = "second"
		}
		for name, content := range want {
			if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != content {
				t.Errorf("%+v: %s has %q, want %q", opts, name, got, content)
			}
		}
		run, _ := os.Stat(filepath.Join(dir, "run"))
		data, _ := os.Stat(filepath.Join(dir, "data"))
		isExact := run.Mode() == 0o751 && data.Mode() == 0o666
		if run.Mode()&0o100 == 0 || data.Mode()&0o111 != 0 || opts.ExactModes && !isExact {
			t.Errorf("%+v: the modes are %v and %v", opts, run.Mode(), data.Mode())
		}
	}
}

func TestAnInterruptEndsTheUnpacking(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := unpackIn(ctx, t, t.TempDir(), zipOf(t, entry{"a", 0o644, "a"}), Options{})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
