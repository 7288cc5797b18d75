package cli

import (
	"context"
	"encoding/binary"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts and docs")

func TestMain(m *testing.M) {
	if os.Getenv("FAKE") != "" && slices.Contains(engines, lockfile.Engine(filepath.Base(os.Args[0]))) {
		fakeEngine() // a script has linked this program under an engine's name
		return
	}
	testscript.Main(ownCache{m}, map[string]func(){"lockaudit": func() {
		os.Exit(int(Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr)))
	}})
}

// ownCache keeps the tests that call run from reading or writing the user's cache.
type ownCache struct{ *testing.M }

func (m ownCache) Run() int {
	dir, err := os.MkdirTemp("", "lockaudit-test-")
	if err = errors.Join(err, os.Setenv("XDG_CACHE_HOME", dir)); err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	collectSeldom()
	return m.M.Run()
}

// collectSeldom is for the tests, in which so little is live that Go's usual pace would collect all the time.
// Benchmarks keep that pace, since it is part of what they measure.
func collectSeldom() {
	flag.Parse()
	if flag.Lookup("test.bench").Value.String() == "" {
		debug.SetGCPercent(800)
	}
}

// fakeEngine answers "version -json" from the file answer.json where it is run, or else from $FAKE_ANSWER.
// It appends where and how it was run to $FAKE_LOG.
func fakeEngine() {
	dir, _ := os.Getwd()
	if log, err := os.OpenFile(os.Getenv("FAKE_LOG"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o644); err == nil {
		_, _ = fmt.Fprintln(log, filepath.Base(dir), os.Args[1:], "checkpoint="+os.Getenv("CHECKPOINT_DISABLE"),
			"install="+os.Getenv("TFENV_AUTO_INSTALL"))
	}
	answer, err := os.ReadFile("answer.json")
	if err != nil {
		answer = []byte(os.Getenv("FAKE_ANSWER"))
	}
	if len(answer) == 0 {
		fmt.Fprintln(os.Stderr, "version 9.9.9 is not installed")
		os.Exit(1)
	}
	fmt.Println(string(answer))
}

func TestScripts(t *testing.T) {
	t.Parallel()
	example, err := filepath.Abs("../../testdata/example")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir:           "../../testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLE", example)
			env.Setenv("HOST", string(platform.Host))
			// Only this test's own programs and git, so that no script depends on an engine being installed.
			own, _, _ := strings.Cut(env.Getenv("PATH"), string(os.PathListSeparator))
			bin := filepath.Join(env.WorkDir, ".bin")
			env.Setenv("PATH", own+string(os.PathListSeparator)+bin)
			must(t, os.Mkdir(bin, 0o755))
			if git, err := exec.LookPath("git"); err == nil {
				must(t, os.Symlink(git, filepath.Join(bin, "git")))
			}
			env.Setenv("FAKE", filepath.Join(own, "lockaudit"))
			return expandAll(t, env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":      statusCommand,
			"resave":      resaveCommand,
			"copytree":    copyTreeCommand,
			"fingerprint": fingerprintCommand,
		},
	})
}

func expandAll(t *testing.T, dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(name)
		if expanded := expand(t, string(content), lockfile.Terraform); expanded != string(content) {
			write(t, name, []byte(expanded))
		}
		return err
	})
}

// status N ARGS... runs lockaudit and demands that exit status. A plain "!" could not tell findings from a crash.
// With -warns before N it demands a warning too, and without that it allows none.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	got, warns := 0, args[0] == "-warns"
	if warns {
		args = args[1:]
	}
	if err := ts.Exec("lockaudit", args[1:]...); err != nil {
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok {
			ts.Fatalf("%v", err)
		}
		got = exit.ExitCode()
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
	stderr := ts.ReadFile("stderr")
	if warnings.MatchString(stderr) != warns {
		ts.Fatalf("stderr must have a warning with -warns, and else none")
	}
	stderr = warnings.ReplaceAllString(stderr, "")
	if (got == int(ExitCannotRun)) != (stderr != "") || strings.Count(stderr, "\n") > 1 {
		ts.Fatalf("besides warnings, stderr must be one line for exit status 2, and else empty")
	}
}

var warnings = regexp.MustCompile(`(?m)^lockaudit: warning: .*\n`)

// resave FORM FILE... writes files again as some editors do.
func resaveCommand(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args[1:] {
		content := ts.ReadFile(name)
		var saved []byte
		switch args[0] {
		case "windows":
			saved = []byte("\uFEFF" + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\r\n"))
		case "crlf":
			saved = []byte(strings.ReplaceAll(content, "\n", "\r\n"))
		case "utf-16":
			saved, _ = binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\uFEFF"+content)))
		case "git-crypt":
			saved = []byte("\x00GITCRYPT\x00\x8f\x01")
		default:
			ts.Fatalf("no such form")
		}
		ts.Check(os.WriteFile(ts.MkAbs(name), saved, 0o644))
	}
}

// copytree FROM TO
func copyTreeCommand(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(os.CopyFS(ts.MkAbs(args[1]), os.DirFS(ts.MkAbs(args[0]))))
}

// fingerprint DIR FILE writes a hash of every name and content in a folder.
func fingerprintCommand(ts *testscript.TestScript, _ bool, args []string) {
	hash, err := dirhash.HashDir(ts.MkAbs(args[0]), "", dirhash.Hash1)
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(hash), 0o644))
}
