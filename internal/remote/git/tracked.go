package git

import (
	"context"
	"errors"
	"slices"
	"strings"
)

// Tracked returns the files that git tracks below dir, sorted. With a commit, it adds the files of that commit.
func Tracked(ctx context.Context, dir, commit string) ([]string, error) {
	args := []string{"ls-files", "-z"}
	if commit != "" {
		args = append(args, "--with-tree="+commit)
	}
	listed, err := Run(ctx, dir, args...)
	return slices.Sorted(strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 })), err
}

// IgnoreSettings are those of git's settings that bear on what it ignores.
type IgnoreSettings struct {
	ExcludesFile string // the path of the user's own ignore file, or ""
	IgnoreCase   bool   // git sets this in a clone on macOS and Windows
}

// ReadIgnoreSettings returns the settings that apply in dir.
func ReadIgnoreSettings(ctx context.Context, dir string) (IgnoreSettings, error) {
	name, err := Run(ctx, dir, "config", "--type=path", "--default=", "--get", "core.excludesFile")
	if errors.Is(err, ErrMissing) {
		return IgnoreSettings{}, nil // a machine without git has no settings for it
	} else if err != nil {
		return IgnoreSettings{}, err
	}
	ignoreCase, err := Run(ctx, dir, "config", "--type=bool", "--default=false", "--get", "core.ignoreCase")
	return IgnoreSettings{name, ignoreCase == "true"}, err
}
