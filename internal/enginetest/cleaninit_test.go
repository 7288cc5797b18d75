package enginetest

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// realInit is what the real engine has made of a folder. The property tests compare each command with it.
type realInit struct {
	passes, complete bool
	output           string

	selected map[string][]string // the versions of each provider and registry module, by its name in an account
	own      map[string][]string // the same without the calls inside downloaded modules
}

// initClean runs init in a new checkout of some files. A lock file must suffice as it is, and a folder with none takes
// the newest.
func initClean(s *clitest.Site, dir string, files map[string]string, flags ...string) realInit {
	top := s.TempDir()
	for name, content := range files {
		clitest.WriteFile(s, filepath.Join(top, name), content)
	}
	args := append([]string{"init", "-backend=false", "-no-color"}, flags...)
	if _, locked := files[path.Join(dir, lockfile.Name)]; locked {
		args = append(args, "-lockfile=readonly")
	}
	output, err := s.Engine.Run(filepath.Join(top, dir), args...)
	got := realInit{
		err == nil, !strings.Contains(output, "lock file not updated"), output, map[string][]string{},
		map[string][]string{},
	}
	note := func(in map[string][]string, name, version string) {
		in[name] = slices.Compact(slices.Sorted(slices.Values(append(in[name], version))))
	}

	folders, _ := filepath.Glob(filepath.Join(top, dir, ".terraform/providers/*/acme/*/*"))
	for _, folder := range folders {
		name := "acme/" + filepath.Base(filepath.Dir(folder))
		note(got.selected, name, filepath.Base(folder))
		note(got.own, name, filepath.Base(folder))
	}
	var manifest struct {
		Modules []struct{ Key, Source, Version string }
	}
	if content, err := os.ReadFile(filepath.Join(top, dir, ".terraform/modules/modules.json")); err == nil {
		clitest.Must(s, json.Unmarshal(content, &manifest))
	}
	for _, m := range manifest.Modules {
		_, name, _ := strings.Cut(m.Source, "/")
		if m.Version != "" {
			note(got.selected, name, m.Version)
		}
		if strings.HasPrefix(m.Key[strings.LastIndex(m.Key, ".")+1:], "remote") { // as the tests name their own calls
			note(got.own, name, m.Version)
		}
	}
	return got
}

// differences returns the names of the dependencies of which two runs have selected other versions.
func differences(before, after realInit) (names []string) {
	for _, side := range []realInit{before, after} {
		for name := range side.selected {
			if !slices.Equal(before.selected[name], after.selected[name]) && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}
