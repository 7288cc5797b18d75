package git

import (
	"context"
	"errors"
	"strings"
)

// Change is a file that differs between HEAD and the working tree.
type Change struct {
	Name string // relative to the repository's top folder, with slashes
	New  bool   // HEAD does not have the file
}

// Changes lists the files that differ from HEAD in the repository that holds dir. Ignored files are left out.
func Changes(ctx context.Context, dir string) ([]Change, error) {
	args, err := withoutFilters(ctx, dir)
	if err != nil {
		return nil, err
	}
	// To look for changes inside a submodule would run a second git, with that submodule's filters.
	args = append(args, "status", "--ignore-submodules=dirty")
	listed, err := Run(ctx, dir, append(args, "--porcelain", "-z", "--no-renames", "--untracked-files=all")...)
	var changes []Change
	for entry := range strings.SplitSeq(listed, "\x00") {
		if len(entry) > len("XY ") {
			changes = append(changes, Change{Name: entry[len("XY "):], New: entry[0] == '?' || entry[0] == 'A'})
		}
	}
	return changes, err
}

// withoutFilters returns the options that switch off every configured filter. git has no single switch for that,
// and git status runs a file through its filter whenever the file's timestamp does not show that it is unchanged.
func withoutFilters(ctx context.Context, dir string) ([]string, error) {
	keys, err := Run(ctx, dir, "config", "--list", "--name-only", "-z")
	var args []string
	for key := range strings.SplitSeq(keys, "\x00") {
		switch {
		case !strings.HasPrefix(key, "filter."):
		case strings.Contains(key, "="): // -c would cut the key at the "="
			return nil, errors.New("a filter cannot be switched off")
		default:
			args = append(args, "-c", key+"=") // an empty value also means false, for the key "required"
		}
	}
	return args, err
}
