package clitest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

// Marker stands for a secret. It is a valid name, host and path, so that it gets as far as any text can.
const Marker = "hunter2marker"

// SecretVariable declares var.s so that a source may use it.
const SecretVariable = "variable \"s\" {\n  const = true\n}\n"

// rootUses are the ways in which a root can use the value var.s.
var rootUses = []string{
	`@call m var.s`,
	`@call m "./${var.s}"`,
	`@call m "acme/${var.s}/aws"; version = "~> 1.0"`,
	`@call m "acme/${var.s}/null"`,
	`@call m "acme/net/aws"; version = var.s`,
	`@call m "${var.s}.example.com/acme/net/aws"`,
	`@call m "git::https://git.example.com/net.git?ref=${var.s}"`,
	`@call m "git::https://git.example.com/net.git//${var.s}?ref=v1.0.0"`,
	`@call m "git::https://git.example.com/${upper(var.s)}.git"`,
	`@call m "./${tonumber(var.s)}"`,
	`@call m { a = "./a" }[var.s]`,
	`@call m "../passing"; s = var.s`,
}

// PlantInRoots writes a root for each way to use var.s. If a variables file is named, it sets var.s to
// [Marker] in each.
func PlantInRoots(s *Site, file string) {
	s.Repo.Write("passing/main.tf", SecretVariable+`@call m "acme/${var.s}/aws"`)
	for i, use := range rootUses {
		s.Repo.Write(fmt.Sprint("r", i, "/main.tf"), Backend+SecretVariable+use)
		if file != "" {
			s.Repo.Write(fmt.Sprint("r", i, "/", file), `s = "`+Marker+`"`)
		}
	}
}

// SecretFiles are what a link out of the repository may lead to.
var SecretFiles = []string{
	Marker,
	"TOKEN=" + Marker,
	`token = "` + Marker + `"`,
	Marker + " = 1",
	"terraform " + Marker,
	`"` + Marker,
	Marker + " {\n}",
	"[tools]\n" + `terraform = "` + Marker + `"`,
	`{"` + Marker + `": "` + Marker + `"}`,
	`{"version": "` + Marker + `"}`,
	"token: " + Marker,
}

// LinkOut makes a link to one of [SecretFiles].
func LinkOut(s *Site, name string, secret int) {
	systemtest.NeedLinks(s)
	target := fmt.Sprint("file", secret)
	s.Registry.WriteHome(target, SecretFiles[secret]+"\n")
	name = s.Repo.Path(name)
	Must(s, os.MkdirAll(filepath.Dir(name), 0o755))
	Must(s, os.Symlink(filepath.Join(s.Registry.Home(), target), name))
}

// CheckNoMarker runs some commands in all their formats. It looks in what they print, what they write, and the cache.
func CheckNoMarker(s *Site, commands, flags []string) {
	planted, reports := s.Repo.Contents(), s.TempDir()
	seen := map[string]bool{}
	lookIn := func(where, text string) {
		if !strings.Contains(strings.ToLower(text), Marker) { // the pattern is slow on a long report
			return
		}
		for _, near := range nearMarker.FindAllString(text, -1) {
			if !seen[near] && len(seen) < 20 {
				seen[near] = true
				s.Errorf("%s has %s", where, near)
			}
		}
	}
	couldRun := 0
	for _, line := range commands {
		got := s.Run(slices.Concat(strings.Fields(line), flagsOf(s, line, flags, reports))...)
		lookIn("lockaudit "+line, got.Stdout+got.Stderr)
		if got.Status != cli.ExitCannotRun {
			couldRun++
		}
		files, _ := filepath.Glob(filepath.Join(reports, "*"))
		for _, name := range files {
			lookIn("the "+filepath.Base(name)+" of lockaudit "+line, ReadFile(s, name))
			Must(s, os.Remove(name))
		}
	}
	if couldRun < len(commands)-2 {
		s.Errorf("only %d of the commands could run", couldRun)
	}
	written := s.Repo.Contents()
	maps.DeleteFunc(written, func(name, content string) bool { return planted[name] == content })
	for name, content := range written {
		lookIn(name, name+content)
	}
	for _, name := range s.Registry.CacheFiles() {
		lookIn("the cache file "+name, name+ReadFile(s, name))
	}
}

var nearMarker = regexp.MustCompile(`(?i).{0,100}` + Marker + `.{0,60}`)

var formatsInHelp = regexp.MustCompile(`write this format: table, ([a-z, ]+) \(`)

// flagsOf returns those of some flags that a command has, and flags that write each of its formats into a folder.
func flagsOf(t testing.TB, line string, flags []string, folder string) []string {
	help := RunInProcess(t, strings.Fields(line)[0], "--help").Stdout
	_, help, _ = strings.Cut(help, "\nFlags:\n")
	flags = slices.DeleteFunc(slices.Clone(flags), func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return !regexp.MustCompile(`(?m)^ +(-\w, )?` + name + ` `).MatchString(help)
	})
	if listed := formatsInHelp.FindStringSubmatch(help); listed != nil {
		for format := range strings.SplitSeq(listed[1], ", ") {
			flags = append(flags, "--format="+format+"="+filepath.Join(folder, format))
		}
	}
	return flags
}
