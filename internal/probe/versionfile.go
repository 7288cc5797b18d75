package probe

import (
	"io/fs"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

var requests = map[selections.Request]facts.VersionRequest{
	selections.Exact:         facts.ExactVersion,
	selections.Range:         facts.VersionRange,
	selections.Latest:        facts.LatestVersion,
	selections.LatestAllowed: facts.LatestAllowed,
	selections.MinRequired:   facts.MinRequired,
	selections.Other:         facts.OtherVersion,
	selections.Custom:        facts.CustomVersion,
	selections.Unreadable:    facts.UnreadableVersion,
}

// ReadVersionFile is [selections.ReadVersionFile], with the result as facts.
func ReadVersionFile(fsys fs.FS, dir string, engine lockfile.Engine) *facts.VersionFile {
	f := selections.ReadVersionFile(fsys, dir, engine)
	if f == nil {
		return nil
	}
	return &facts.VersionFile{
		Request: requests[f.Request], Value: f.Value, Allows: f.Allows, Problem: f.Problem,
		Pos: f.Pos, End: f.End, ValuePos: f.ValuePos,
	}
}
