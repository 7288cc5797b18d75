package scratch

import (
	"context"
	"path"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// SupplyModules installs the modules that were downloaded for a root's graph in its scratch copy, which is in dir.
// Whatever is not supplied, init installs itself, and reports any failure in its own words.
func SupplyModules(ctx context.Context, r *facts.Root, dir string) {
	dataDir := path.Join(r.Dir, filename.DataDir)
	layout, err := r.Graph.Layout(dataDir, func(name string) string { return workspace.Rel(r.Dir, name) })
	if err == nil && len(layout.Packages) > 0 && len(r.Graph.Faults) == 0 {
		_, _ = install.WriteLayout(ctx, filepath.Join(dir, filename.DataDir), layout)
	}
}
