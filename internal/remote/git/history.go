package git

import (
	"context"
	"iter"
	"strconv"
	"strings"
)

// Revisions yields the content that a file has had up to a commit, the newest first. It leaves out what the clone does
// not hold.
func Revisions(ctx context.Context, top, commit, name string, most int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		commits, _ := Run(ctx, top, "--literal-pathspecs", "rev-list", "--max-count="+strconv.Itoa(most), commit, "--",
			name)
		for at := range strings.FieldsSeq(commits) {
			if content, err := Run(ctx, top, "cat-file", "blob", at+":"+name); err == nil && !yield([]byte(content)) {
				return
			}
		}
	}
}
