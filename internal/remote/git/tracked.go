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

// ExcludesFile returns the path of the user's own ignore file, or "" if git's settings name none.
func ExcludesFile(ctx context.Context, dir string) (string, error) {
	name, err := Run(ctx, dir, "config", "--type=path", "--default=", "--get", "core.excludesFile")
	if errors.Is(err, ErrMissing) {
		return "", nil // a machine without git has no settings for it
	}
	return name, err
}
