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
		"work/repo/.git":           {Mode: fs.ModeDir},
		"work/repo/envs/dev":       {Mode: fs.ModeDir},
		"work/repo/submodule/.git": {},
		"work/other/.git":          {Mode: fs.ModeDir},
		"work/archive/.github":     {Mode: fs.ModeDir},
		"work/archive/envs/dev":    {Mode: fs.ModeDir},
		"work/link":                {Mode: fs.ModeSymlink, Data: []byte("repo/envs")},
	}
	for _, test := range []struct{ workDir, root, want string }{
		{"/work/repo/envs", "dev", "work/repo"},
		{"/work/link", "dev", "work/repo"},
		{"/work/repo", "submodule", "work/repo"},
		{"/work", "repo/envs/dev", "work/repo"},
		{"/work/other", "../repo/envs/dev", "work/repo"},
		{"/work/archive/envs", "dev", "work/archive/envs"},
	} {
		ws, err := workspace.At(volume, test.workDir)
		must(t, err)
		result := &report.Report{Roots: []report.Root{{Path: test.root}}}
		if got := repositoryTop(ws, result); got != test.want {
			t.Errorf("%s from %s: got %s, want %s", test.root, test.workDir, got, test.want)
		}
	}
}
