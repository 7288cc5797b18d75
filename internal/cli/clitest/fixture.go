package clitest

import (
	"path"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
)

// Use sets up a fixture of testdata/fixtures, whose README has the format. A file that the repository already has is
// kept, so a test can put its own in place of the fixture's.
func (s *Site) Use(fixture string) {
	s.Helper()
	archive, err := txtar.ParseFile(path.Join(Testdata, "fixtures", fixture+".txtar"))
	Must(s, err)
	var files []txtar.File
	for _, file := range archive.Files {
		if !Exists(s.Repo.Path(file.Name)) {
			files = append(files, file)
		}
	}
	s.Unpack(files)
	if script := string(archive.Comment); hasCommand(script) {
		s.Sh("\n" + script)
	}
}

// hasCommand reports whether a shell script is more than comments.
func hasCommand(script string) bool {
	for line := range strings.Lines(script) {
		if line != "\n" && !strings.HasPrefix(line, "#") {
			return true
		}
	}
	return false
}

// Expand replaces the macros in a file's text. Beside those of the cases, @HOME is the user's home folder, @REPO the
// repository, and @URL the registry.
func (s *Site) Expand(text string) string {
	places := strings.NewReplacer("@HOME", s.Registry.Home(), "@REPO", s.Repo.Dir, "@URL", s.Registry.URL)
	return Expand(s, places.Replace(text), s.Engine.Name)
}

// Places are the first parts of a name for which [Site.Unpack] puts a file outside the repository.
var Places = []string{"@home", "@served", "@providers", "@modules"}

// Unpack puts each file where its name says: in the home folder, in the registry, or else in the repository.
func (s *Site) Unpack(files []txtar.File) {
	s.Helper()
	type release struct{ module, version string }
	modules := map[release]map[string]string{}
	var order []release // the registry lists versions as they were published
	for _, file := range files {
		content := s.Expand(string(file.Data))
		switch place, name, _ := strings.Cut(file.Name, "/"); place {
		case "@home":
			s.Registry.WriteHome(name, content)
		case "@served":
			s.Registry.Serve("/"+name, []byte(content))
		case "@providers":
			for line := range strings.Lines(content) {
				words := strings.Fields(line)
				s.Registry.offer(words[0], words[1:])
			}
		case "@modules":
			parts := strings.SplitN(name, "/", 5) // NAMESPACE/NAME/SYSTEM/VERSION/FILE
			r := release{path.Join(parts[:3]...), parts[3]}
			if modules[r] == nil {
				modules[r] = map[string]string{}
				order = append(order, r)
			}
			modules[r][parts[4]] = content
		default:
			WriteFile(s, s.Repo.Path(file.Name), content)
		}
	}
	for _, r := range order {
		s.Registry.PublishModule(r.module, r.version, modules[r])
	}
}
