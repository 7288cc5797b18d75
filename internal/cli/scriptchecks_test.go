package cli_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/report"
)

// The script commands that check what a run has printed and written.

// shows TEXT... demands each piece of text in stdout or stderr, however its lines are wrapped, or with
// "!" none of them.
func shows(s *script, pieces []string) {
	output := s.ReadFile("stdout") + s.ReadFile("stderr")
	for _, piece := range pieces {
		if found := clitest.Contains(output, piece); found == s.negated {
			s.Fatalf("%q is in the output: %t", piece, found)
		}
	}
}

// outcome WORD... demands the [clitest.Outcome] of a report.
func outcome(s *script, words []string) {
	clitest.CheckOutcome(s.site, s.report(), strings.Join(words, " "))
}

// roots [-of=N] 'DIR: WORD...'... demands the [clitest.RootOutcome] of some roots. The report has no
// others, or N in all.
func roots(s *script, args []string) {
	var total int
	args = s.parseFlags(args, func(f *flag.FlagSet) { f.IntVar(&total, "of", 0, "") })
	result := s.report()
	var got []string
	for _, root := range result.Roots {
		got = append(got, root.Path+": "+strings.Join(clitest.RootOutcome(root, result.Findings), " "))
	}
	isMissing := func(want string) bool { return !slices.Contains(got, want) }
	if len(got) != cmp.Or(total, len(args)) || slices.ContainsFunc(args, isMissing) {
		s.Fatalf("the roots are %q", got)
	}
}

// findings 'RULE ROOT...'... demands exactly these errors and warnings, in this order.
func findings(s *script, want []string) {
	if got := clitest.Findings(s.report()); !slices.Equal(got, want) {
		s.Fatalf("the findings are %q", got)
	}
}

// places 'SEVERITY RULE@FILE:LINE'... 'gap KIND'... demands exactly these errors and warnings, and then these gaps.
func places(s *script, want []string) {
	result := s.report()
	var got []string
	for _, f := range result.Findings {
		if f.Severity != report.Note {
			got = append(got, fmt.Sprintf("%s %s@%s:%d", f.Severity, f.Rule, f.Location.File, f.Location.Line))
		}
	}
	for _, root := range result.Roots {
		for _, gap := range root.Gaps {
			got = append(got, "gap "+string(gap.Kind))
		}
	}
	if !slices.Equal(got, want) {
		s.Fatalf("got %q", got)
	}
}

// field is the command "json [-has] PATH VALUE...". It demands the values at a path in the JSON on stdout, or with -has
// some pieces of text among them.
func field(s *script, args []string) {
	var has bool
	args = s.parseFlags(args, func(f *flag.FlagSet) { f.BoolVar(&has, "has", false, "") })
	var document any
	s.Check(json.Unmarshal([]byte(s.ReadFile("stdout")), &document))
	got, want := valuesAt(document, strings.Split(args[0], ".")), args[1:]
	matches := slices.Equal(got, want)
	if has {
		isMissing := func(piece string) bool { return !clitest.Contains(strings.Join(got, " "), piece) }
		matches = !slices.ContainsFunc(want, isMissing)
	}
	if matches == s.negated {
		s.Fatalf("%s is %q", args[0], got)
	}
}

// valuesAt returns the values at a path as text. In an array, a step is an index, * for every element, KEY=VALUE for
// those that have that field, or "length". What is missing is "", and an array at the end is joined by spaces.
func valuesAt(node any, path []string) (values []string) {
	elements, isArray := node.([]any)
	switch {
	case len(path) == 0 && isArray:
		return []string{strings.Join(valuesAt(node, []string{"*"}), " ")}
	case len(path) == 0 && node == nil:
		return []string{""}
	case len(path) == 0:
		return []string{fmt.Sprint(node)}
	case path[0] == "length":
		return []string{strconv.Itoa(len(elements))}
	case !isArray:
		object, _ := node.(map[string]any)
		return valuesAt(object[path[0]], path[1:])
	}
	key, value, filters := strings.Cut(path[0], "=")
	for i, element := range elements {
		if path[0] == "*" || path[0] == strconv.Itoa(i) || filters && valuesAt(element, []string{key})[0] == value {
			values = append(values, valuesAt(element, path[1:])...)
		}
	}
	return values
}

// locks DIR PROVIDER VERSION PLATFORM... demands a lock entry with the hashes of exactly these platforms.
func locks(s *script, args []string) {
	s.site.Repo.CheckLock(args[0], args[1], args[2], platformsOf(args[3:])...)
}

// fileState is a regular file at one moment.
type fileState struct {
	content string
	info    fs.FileInfo
}

// readRepository returns the regular files below $WORK, by absolute path.
func (s *script) readRepository() map[string]fileState {
	files := map[string]fileState{}
	for name, content := range s.base.Repo.Contents() {
		name = s.base.Repo.Path(name)
		info, err := os.Stat(name)
		s.Check(err)
		files[name] = fileState{content, info}
	}
	return files
}

// stateBefore returns a file as it was before the last status, and demands that it was there.
func (s *script) stateBefore(name string) fileState {
	target, err := filepath.EvalSymlinks(s.MkAbs(name))
	s.Check(err)
	state, existed := s.before[target]
	if !existed {
		s.Fatalf("%s was not there before the last status", name)
	}
	return state
}

// changed FILE... demands that exactly these files were added, deleted or given other content by the last status.
func changed(s *script, want []string) {
	if s.before == nil {
		s.Fatalf("no status has run")
	}
	after := s.readRepository()
	all := maps.Clone(s.before)
	maps.Copy(all, after)
	var got []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, existed := s.before[name]
		if now, exists := after[name]; exists != existed || now.content != old.content {
			relative, err := filepath.Rel(s.site.Repo.Dir, name)
			s.Check(err)
			got = append(got, filepath.ToSlash(relative))
		}
	}
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Fatalf("these have changed: %q", got)
	}
}

// unchanged [FILE...] demands that the last status has not even rewritten these files, or has changed no file at all.
func unchanged(s *script, names []string) {
	if len(names) == 0 {
		changed(s, nil)
	}
	for _, name := range names {
		old := s.stateBefore(name)
		now, err := os.Stat(s.MkAbs(name))
		s.Check(err)
		if !os.SameFile(old.info, now) || s.ReadFile(name) != old.content {
			s.Fatalf("%s was written:\n%s", name, s.ReadFile(name))
		}
	}
}

// edited FILE OLD NEW [OLD NEW]... demands that the last status has made these replacements in a file, and no others.
func edited(s *script, args []string) {
	want := s.replaceEach(s.stateBefore(args[0]).content, args[1:])
	if got := s.ReadFile(args[0]); got != want {
		s.Fatalf("%s is\n%s\nwant\n%s", args[0], got, want)
	}
}

// fingerprint DIR FILE writes a hash of every name and content in a folder.
func fingerprint(s *script, args []string) {
	sum, err := dirhash.HashDir(s.MkAbs(args[0]), "", dirhash.Hash1)
	s.Check(err)
	clitest.WriteFile(s.site, s.MkAbs(args[1]), sum)
}
