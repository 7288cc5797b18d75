// Package gathertest gathers facts from a repository in memory, for the tests of later steps. It starts no process.
package gathertest

import (
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
)

// Files is a repository: the content of each file, by its path from the top.
type Files map[string]string

// Top is where the repository appears to be.
const Top = "/repo"

// Options returns the options of an offline run at the top, for Terraform 1.15.5 on linux_amd64.
func Options() gather.Options {
	return gather.Options{WorkDir: Top, EngineVersion: "1.15.5", Platforms: []string{"linux_amd64"}}
}

// Open returns a gatherer for the files, which is closed when the test ends.
func (files Files) Open(t *testing.T, opts gather.Options) *gather.Gatherer {
	t.Helper()
	// This marks the top, and unlike .git it gives git nothing to do.
	volume := fstest.MapFS{Top[1:] + "/.github": {Mode: fs.ModeDir}}
	for name, content := range files {
		volume[Top[1:]+"/"+name] = &fstest.MapFile{Data: []byte(content)}
	}
	g, err := gather.OpenFS(t.Context(), volume, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	return g
}

// Run returns the facts of all the roots and libraries that the options ask for.
func (files Files) Run(t *testing.T, opts gather.Options) *facts.Run {
	t.Helper()
	g := files.Open(t, opts)
	roots, err := g.Roots(t.Context())
	if err == nil {
		roots, err = g.Vet(t.Context(), roots)
	}
	if err != nil {
		t.Fatal(err)
	}
	run, err := g.Facts(roots, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// Root returns the facts of the top folder, which is taken for a root.
func (files Files) Root(t *testing.T) *facts.Root {
	t.Helper()
	opts := Options()
	opts.Roots = []string{"."}
	return files.Run(t, opts).Roots[0]
}

// Need returns five lines that require a provider in the hashicorp namespace. The constraint is on the third.
func Need(name, constraint string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = { version = %q }\n  }\n}\n", name, constraint)
}

// Lock returns the lock entry of a provider in the hashicorp namespace. Any further lines are put into its block.
func Lock(name, version string, lines ...string) string {
	body := strings.Join(append([]string{fmt.Sprintf("version = %q", version)}, lines...), "\n  ")
	return fmt.Sprintf("provider \"registry.terraform.io/hashicorp/%s\" {\n  %s\n}\n", name, body)
}

// Call returns a module block, with its source on the second line. Any further lines follow that.
func Call(name, source string, lines ...string) string {
	body := strings.Join(append([]string{fmt.Sprintf("source = %q", source)}, lines...), "\n  ")
	return fmt.Sprintf("module %q {\n  %s\n}\n", name, body)
}
