package workspace

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
)

func hashOf(t *testing.T, files fstest.MapFS) ModuleHash {
	t.Helper()
	sum, err := HashModule(files, "m")
	if err != nil {
		t.Fatal(err)
	}
	return sum
}

func file(content string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(content)} }

// The hash is stored in module locks and snapshots, so it must never change.
func TestTheHashIsStable(t *testing.T) {
	files := fstest.MapFS{"m/main.tf": file("a\n"), "m/x/y.tf": file("b")}
	if got := hashOf(t, files); got != "m1:mnqs+3rFbuiqaB+jkSWSjH+apR6OmiUDHdo+7Hyr/4w=" {
		t.Errorf("got %s", got)
	}
}

func TestALineEndMayLieAcrossTwoReads(t *testing.T) {
	sum := func(content io.Reader) ModuleHash {
		var hasher ModuleHasher
		if err := hasher.Add("f", content); err != nil {
			t.Fatal(err)
		}
		return hasher.Module()
	}
	for _, text := range []string{"a\r\nb\r\n", "\r\r\n\r", "\r\n\n\r\r", "a\rb", "\r"} {
		line := fmt.Sprintf("\"f\" %x\n", sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
		digest := sha256.Sum256([]byte(line))
		want := ModuleHash("m1:" + base64.StdEncoding.EncodeToString(digest[:]))
		if sum(strings.NewReader(text)) != want || sum(iotest.OneByteReader(strings.NewReader(text))) != want {
			t.Errorf("%q has another hash", text)
		}
	}
}

func TestOnlyContentCounts(t *testing.T) {
	long := strings.Repeat("x", 4095)
	plain := fstest.MapFS{"m/main.tf": file(long + "\nb\n"), "m/link": {Data: []byte("main.tf"), Mode: fs.ModeSymlink}}
	windows := fstest.MapFS{
		"m/main.tf":    file(long + "\r\nb\r\n"),
		"m/link":       file("main.tf"),
		"m/.git/HEAD":  file("x"),
		"m/.gitignore": file("x"),
		"m/empty":      {Mode: fs.ModeDir},
	}
	if hashOf(t, plain) != hashOf(t, windows) {
		t.Error("a checkout on Windows has another hash")
	}
	for _, other := range []fstest.MapFS{
		{"m/main.tf": file(long + "\nc\n"), "m/link": file("main.tf")},
		{"m/main.tf": file(long + "\rb\n"), "m/link": file("main.tf")},
		{"m/other.tf": file(long + "\nb\n"), "m/link": file("main.tf")},
	} {
		if hashOf(t, plain) == hashOf(t, other) {
			t.Errorf("a change was not noticed in %v", other)
		}
	}
}
