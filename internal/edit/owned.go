package edit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// OwnerFunc is [discover.Finder.OwnerOf].
type OwnerFunc func(file, written string) *discover.Owner

// ownedError is [ErrGenerated] for a file whose tool is known.
type ownedError struct {
	*discover.Owner
	lines string // the tool's own, as they are shown
}

// maxOwnerLines is how many of a tool's lines are named, where several have the same string.
const maxOwnerLines = 3

func newOwnedError(ws *workspace.Workspace, owner *discover.Owner) *ownedError {
	var lines []string
	for _, at := range owner.Lines {
		if line := fmt.Sprintf("%s:%d", ws.Show(at.Filename), at.Line); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	switch {
	case len(lines) == 0:
		lines = []string{"its own files"}
	case len(lines) > maxOwnerLines:
		lines = append(lines[:maxOwnerLines], "another line")
	}
	return &ownedError{owner, strings.Join(lines, " or ")}
}

func (e *ownedError) Error() string {
	if e.Vendored {
		return fmt.Sprintf("is in a file that %s vendors from the source at %s", e.Tool, e.lines)
	}
	return fmt.Sprintf("is in a file that %s generates from %s", e.Tool, e.lines)
}

func (*ownedError) Unwrap() error { return ErrGenerated }

// remedy is [ManualRemedy] for the file.
func (e *ownedError) remedy(written string) string {
	if e.Vendored {
		return fmt.Sprintf("at %s, choose a release that has %q and run %s, or list the file in excluded_paths to "+
			"make it your own; then run this again", e.lines, written, e.Command)
	}
	return fmt.Sprintf("edit %s so that it gives %q, run %s, and run this again", e.lines, written, e.Command)
}
