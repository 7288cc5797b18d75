// Package langtest gives the tests of the language packages a folder in memory, and releases to read it for.
package langtest

import (
	"strings"
	"testing/fstest"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Files are those of the folder m, by name. Each semicolon in them is a line break.
type Files map[string]string

// Reader returns a reader of just these files.
func (all Files) Reader() *tffile.Reader {
	fsys := fstest.MapFS{}
	for name, content := range all {
		fsys["m/"+name] = &fstest.MapFile{Data: []byte(strings.ReplaceAll(content, ";", "\n"))}
	}
	return tffile.NewReader(workspace.New(fsys))
}

// Release returns a release of an engine. It panics if the version is not valid.
func Release(engine lockfile.Engine, version string) feature.Release {
	return feature.ReleaseOf(engine, versions.MustParseVersion(version))
}
