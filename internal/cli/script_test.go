package cli_test

import (
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// This file and the other script*_test.go run testdata/script, whose README describes each command.

func TestMain(m *testing.M) {
	program := lockfile.Engine(filepath.Base(os.Args[0]))
	if os.Getenv("FAKE") != "" && slices.Contains(clitest.Engines, program) {
		fakeEngine() // a script has linked this program under an engine's name
		return
	}
	clitest.Main(m)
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

// TestScripts has a subtest for each folder of testdata/script, and in that one for each script.
func TestScripts(t *testing.T) {
	t.Parallel()
	top := filepath.Join(clitest.Testdata, "script")
	entries, err := os.ReadDir(top)
	clitest.Must(t, err)
	for _, entry := range entries {
		switch name := entry.Name(); {
		case entry.IsDir():
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				runScripts(t, filepath.Join(top, name))
			})
		case name != "README.md":
			t.Errorf("%s is not run: move it into one of the folders of %s", name, top)
		}
	}
}

func runScripts(t *testing.T, dir string) {
	commands := map[string]func(*testscript.TestScript, bool, []string){}
	for name, c := range scriptCommands {
		commands[name] = c.run
	}
	testscript.Run(t, testscript.Params{
		Dir:                dir,
		UpdateScripts:      *cli.Update,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			skipUnlessRunnable(env.T().(testing.TB), dir)
			return setUpScript(env)
		},
		Cmds: commands,
	})
}

var (
	scriptLink    = regexp.MustCompile(`(?m)^symlink `)
	scriptOfShell = regexp.MustCompile(`(?m)^exec \$HOME/`)
	scriptProgram = regexp.MustCompile(`(?m)^(?:! )?exec (git|sh|bash)\b`)
)

// skipUnlessRunnable skips a script whose use of testscript's own commands needs what this machine lacks.
func skipUnlessRunnable(t testing.TB, dir string) {
	script := clitest.ReadFile(t, filepath.Join(dir, path.Base(t.Name())+".txtar"))
	if scriptLink.MatchString(script) {
		systemtest.NeedLinks(t)
	}
	if scriptOfShell.MatchString(script) {
		systemtest.NeedPrograms(t, "sh", "git")
	}
	for _, match := range scriptProgram.FindAllStringSubmatch(script, -1) {
		systemtest.NeedPrograms(t, match[1])
	}
}

// scriptCommand is a command that a script may use beside those of testscript.
type scriptCommand struct {
	do        func(s *script, args []string)
	least     int  // arguments
	negatable bool // with "!"
}

var scriptCommands = map[string]scriptCommand{
	"status": {do: status, least: 1},
	"audit":  {do: audit},
	"follow": {do: follow, least: 1},
	"sh":     {do: sh, least: 1},

	"use":      {do: use, least: 1},
	"apply":    {do: apply, least: 1},
	"commit":   {do: commit},
	"write":    {do: write, least: 1},
	"replace":  {do: replace, least: 3},
	"resave":   {do: resave, least: 2},
	"copytree": {do: copyTree, least: 2},
	"mklock":   {do: makeLock, least: 3},
	"install":  {do: install, least: 3},
	"hash":     {do: hash, least: 4},

	"publish":   {do: publish, least: 2},
	"module":    {do: module, least: 2},
	"age":       {do: age, least: 3},
	"mirror":    {do: mirror},
	"ocimirror": {do: ociMirror, least: 2},
	"configure": {do: configure, least: 1},
	"serve":     {do: serve, least: 2},
	"inject":    {do: inject, least: 2},
	"mend":      {do: mend},
	"requests":  {do: requests, least: 1, negatable: true},
	"forget":    {do: forget},

	"shows":       {do: shows, least: 1, negatable: true},
	"outcome":     {do: outcome, least: 1},
	"roots":       {do: roots, least: 1},
	"findings":    {do: findings},
	"places":      {do: places},
	"json":        {do: field, least: 2, negatable: true},
	"locks":       {do: locks, least: 4},
	"changed":     {do: changed, least: 1},
	"unchanged":   {do: unchanged},
	"edited":      {do: edited, least: 3},
	"fingerprint": {do: fingerprint, least: 2},
}

// scriptState is what lasts from one line of a script to the next.
type scriptState struct {
	base   *clitest.Site
	sets   map[string][]txtar.File // the archive's files below each @NAME/
	mends  []func()                // of the faults that are injected
	before map[string]fileState    // the repository before the last status, by absolute path
}

// script is what a command works with.
type script struct {
	*testscript.TestScript
	*scriptState
	site    *clitest.Site // in the current folder; its failures are those of the current line
	negated bool
}

type scriptStateKey struct{}

func (c scriptCommand) run(ts *testscript.TestScript, negated bool, args []string) {
	if negated && !c.negatable {
		ts.Fatalf("this command takes no !")
	}
	if len(args) < c.least {
		ts.Fatalf("this command takes at least %d arguments", c.least)
	}
	state := ts.Value(scriptStateKey{}).(*scriptState)
	site := state.base.In(lineReporter{state.base.TB, ts}, ts.MkAbs("."))
	c.do(&script{ts, state, site, negated}, args)
}

// lineReporter makes a failure in package clitest one of the script's current line.
type lineReporter struct {
	testing.TB
	ts *testscript.TestScript
}

func (r lineReporter) Fatal(args ...any)                 { r.ts.Fatalf("%s", fmt.Sprint(args...)) }
func (r lineReporter) Fatalf(format string, args ...any) { r.ts.Fatalf(format, args...) }
func (r lineReporter) Errorf(format string, args ...any) { r.ts.Fatalf(format, args...) }

// setUpScript gives a script a site whose repository is $WORK.
func setUpScript(env *testscript.Env) error {
	t := env.T().(testing.TB)
	site := clitest.NewSite(t).In(t, env.WorkDir)
	state := &scriptState{base: site, sets: map[string][]txtar.File{}}
	env.Values[scriptStateKey{}] = state

	// testscript has a folder for temporary files in $WORK, where it would be part of the repository.
	clitest.Must(t, os.Remove(filepath.Join(env.WorkDir, ".tmp")))
	testdata, err := filepath.Abs(clitest.Testdata)
	clitest.Must(t, err)
	self, err := exec.LookPath("lockaudit")
	clitest.Must(t, err)
	bin, temporary := t.TempDir(), t.TempDir()
	plugins := ".terraform.d/plugins"
	if runtime.GOOS == "windows" {
		plugins = "terraform.d/plugins"
	}
	env.Vars = slices.Concat(env.Vars, site.Engine.Env, []string{
		"PATH=" + bin + string(os.PathListSeparator) + clitest.PathWithoutEngines(),
		"TMPDIR=" + temporary,
		"TMP=" + temporary,
		"BIN=" + bin,
		"PLUGINS=" + filepath.Join(site.Registry.Home(), plugins),
		"FAKE=" + self,
		"CLOSED=" + clitest.ClosedAddress(t),
		"URL=" + site.Registry.URL,
		"TESTDATA=" + testdata,
		"EXAMPLE=" + filepath.Join(testdata, "example"),
		"HOST=" + string(platform.Host),
		"TF=" + strings.Join(clitest.Terraform.Flags(), " "),
		"LINUX=" + clitest.PlatformFlag(clitest.Linux),
	})
	state.unpack()
	return nil
}

// unpack deals with the files that testscript has written to $WORK as they stand in the archive. It expands their
// macros, and takes those whose name starts with @ out of the repository.
func (state *scriptState) unpack() {
	site := state.base
	contents := site.Repo.Contents()
	var files []txtar.File
	for _, name := range slices.Sorted(maps.Keys(contents)) {
		top, below, _ := strings.Cut(name, "/")
		set, isOutside := strings.CutPrefix(top, "@")
		if isOutside {
			clitest.Must(site, os.RemoveAll(site.Repo.Path(top)))
		}
		if isOutside && !slices.Contains(clitest.Places, top) {
			state.sets[set] = append(state.sets[set], txtar.File{Name: below, Data: []byte(contents[name])})
		} else if isOutside || strings.Contains(contents[name], "@") {
			files = append(files, txtar.File{Name: name, Data: []byte(contents[name])})
		}
	}
	site.Unpack(files)
}

// parseFlags reads the flags that define declares from the start of a command's arguments, and returns the rest.
func (s *script) parseFlags(args []string, define func(*flag.FlagSet)) []string {
	flags := flag.NewFlagSet("", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	define(flags)
	s.Check(flags.Parse(args))
	return flags.Args()
}

var escape = regexp.MustCompile(`\\([nrt\\]|x[0-9a-f]{2}|u[0-9a-f]{4})`)

// text returns an argument with its escapes and its macros expanded.
func (s *script) text(arg string) string {
	return s.site.Expand(escape.ReplaceAllStringFunc(arg, func(sequence string) string {
		text, err := strconv.Unquote(`"` + sequence + `"`)
		s.Check(err)
		return text
	}))
}

// lines returns the text of a file that has a line for each argument.
func (s *script) lines(args []string) (text string) {
	for _, arg := range args {
		text += s.text(arg) + "\n"
	}
	return text
}

func platformsOf(names []string) (platforms []platform.Platform) {
	for _, name := range names {
		platforms = append(platforms, platform.Platform(name))
	}
	return platforms
}
