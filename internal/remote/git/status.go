package git

import (
	"context"
	"errors"
	"strings"
)

// Change is a file that is not as the commit has it.
type Change struct {
	Name string // from the repository's top, with slashes
	New  bool   // the commit does not have it
}

// Changes lists what differs from the commit in the repository that holds dir. Ignored files are left out.
func Changes(ctx context.Context, dir string) ([]Change, error) {
	args, err := withoutFilters(ctx, dir)
	if err != nil {
		return nil, err
	}
	// A look into a submodule would run a second git, with that submodule's filters.
	listed, err := Run(ctx, dir, append(args, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=dirty")...)
	var changes []Change
	for entry := range strings.SplitSeq(listed, "\x00") {
		if len(entry) > len("XY ") {
			changes = append(changes, Change{Name: entry[len("XY "):], New: entry[0] == '?' || entry[0] == 'A'})
		}
	}
	return changes, err
}

// withoutFilters returns the options that switch off every configured filter. git has no one switch for them,
// and status passes a file through its filter whenever the file's time leaves it in doubt.
func withoutFilters(ctx context.Context, dir string) ([]string, error) {
	keys, err := Run(ctx, dir, "config", "--list", "--name-only", "-z")
	var args []string
	for key := range strings.SplitSeq(keys, "\x00") {
		switch {
		case !strings.HasPrefix(key, "filter."):
		case strings.Contains(key, "="): // -c would cut the key there
			return nil, errors.New("a filter cannot be switched off")
		default:
			args = append(args, "-c", key+"=") // which also reads as false, for "required"
		}
	}
	return args, err
}
