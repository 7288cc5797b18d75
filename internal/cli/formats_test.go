package cli

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/report"
)

func TestRepositoryTop(t *testing.T) {
	volume := fstest.MapFS{
		"src/repo/.git":           {Mode: fs.ModeDir},
		"src/repo/envs/dev":       {Mode: fs.ModeDir},
		"src/repo/submodule/.git": {},
		"src/other/.git":          {Mode: fs.ModeDir},
		"src/archive/.github":     {Mode: fs.ModeDir},
		"src/archive/envs/dev":    {Mode: fs.ModeDir},
		"src/link":                {Mode: fs.ModeSymlink, Data: []byte("repo/envs")},
	}
	for _, test := range []struct{ workDir, root, want string }{
		{"/src/repo/envs", "dev", "src/repo"},
		{"/src/link", "dev", "src/repo"},
		{"/src/repo", "submodule", "src/repo"},
		{"/src", "repo/envs/dev", "src/repo"},
		{"/src/other", "../repo/envs/dev", "src/repo"},
		{"/src/archive/envs", "dev", "src/archive/envs"},
	} {
		ws, err := workspace.At(volume, test.workDir)
		must(t, err)
		result := &report.Report{Roots: []report.Root{{Path: test.root}}}
		if got := repositoryTop(ws, result); got != test.want {
			t.Errorf("%s from %s: got %s, want %s", test.root, test.workDir, got, test.want)
		}
	}
}
