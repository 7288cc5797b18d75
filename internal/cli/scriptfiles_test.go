package cli_test

import (
	"encoding/binary"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// The script commands that make files.

// use FIXTURE... sets up fixtures of testdata/fixtures.
func use(s *script, fixtures []string) {
	for _, fixture := range fixtures {
		s.site.Use(fixture)
	}
}

// apply SET writes the archive's files below @SET/ into the repository.
func apply(s *script, args []string) {
	files, known := s.sets[args[0]]
	if !known {
		s.Fatalf("the archive has no files below @%s/", args[0])
	}
	s.site.Unpack(files)
}

// commit makes the branch main of the repository's files, and leaves it on the branch change.
func commit(s *script, _ []string) { s.site.Commit() }

// write [-n] FILE LINE... writes a file. With -n, it has no final line end.
func write(s *script, args []string) {
	var noEnd bool
	args = s.parseFlags(args, func(f *flag.FlagSet) { f.BoolVar(&noEnd, "n", false, "") })
	text := s.lines(args[1:])
	if noEnd {
		text = strings.TrimSuffix(text, "\n")
	}
	clitest.WriteFile(s.site, s.MkAbs(args[0]), text)
}

// replace FILE OLD NEW [OLD NEW]... edits a file.
func replace(s *script, args []string) {
	clitest.WriteFile(s.site, s.MkAbs(args[0]), s.replaceEach(s.ReadFile(args[0]), args[1:]))
}

// replaceEach replaces the first OLD of each pair of OLD and NEW, and demands that there is one.
func (s *script) replaceEach(text string, pairs []string) string {
	if len(pairs)%2 != 0 {
		s.Fatalf("the last text has no replacement")
	}
	for pair := range slices.Chunk(pairs, 2) {
		before, after, found := strings.Cut(text, s.text(pair[0]))
		if !found {
			s.Fatalf("no %q in\n%s", pair[0], text)
		}
		text = before + s.text(pair[1]) + after
	}
	return text
}

// resave FORM FILE... writes files again as some editors do.
func resave(s *script, args []string) {
	const byteOrderMark = "\uFEFF"
	for _, name := range args[1:] {
		content := s.ReadFile(name)
		switch args[0] {
		case "windows":
			content = byteOrderMark + strings.ReplaceAll(strings.TrimSuffix(content, "\n"), "\n", "\r\n")
		case "crlf":
			content = strings.ReplaceAll(content, "\n", "\r\n")
		case "bom":
			content = byteOrderMark + content
		case "no-end":
			content = strings.TrimSuffix(content, "\n")
		case "utf-16":
			encoded, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(byteOrderMark+content)))
			s.Check(err)
			content = string(encoded)
		case "git-crypt":
			content = "\x00GITCRYPT\x00\x8f\x01"
		default:
			s.Fatalf("no such form")
		}
		clitest.WriteFile(s.site, s.MkAbs(name), content)
	}
}

// copytree FROM TO copies a folder.
func copyTree(s *script, args []string) {
	s.Check(os.CopyFS(s.MkAbs(args[1]), os.DirFS(s.MkAbs(args[0]))))
}

// mklock DIR NEEDS PLATFORM... gives a folder the lock file that fix makes for some needs.
func makeLock(s *script, args []string) {
	lock := s.site.MakeLock(args[1], platformsOf(args[2:])...)
	clitest.WriteFile(s.site, filepath.Join(s.MkAbs(args[0]), lockfile.Name), lock)
}

// install [-padding=N] DIR PROVIDER VERSION unpacks this machine's package below a folder, as init does.
func install(s *script, args []string) {
	p := registrytest.Package{Platform: platform.Host}
	args = s.parseFlags(args, func(f *flag.FlagSet) { f.IntVar(&p.Padding, "padding", 0, "") })
	p.Provider, p.Version = args[1], args[2]
	s.site.Repo.Install(args[0], p)
}

// hash NAME PROVIDER VERSION WORD... sets a variable to the first hash that those words of a @lock macro stand for.
func hash(s *script, args []string) {
	s.Setenv(args[0], string(clitest.Hashes(s.site, args[1], args[2], args[3:])[0]))
}
