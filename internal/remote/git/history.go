package git

import (
	"context"
	"iter"
	"strconv"
	"strings"
)

// Revisions yields up to limit versions of a file, from a commit backwards. It leaves out those that the clone lacks.
func Revisions(ctx context.Context, top, commit, name string, limit int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		maxCount := "--max-count=" + strconv.Itoa(limit)
		commits, _ := Run(ctx, top, "--literal-pathspecs", "rev-list", maxCount, commit, "--", name)
		for at := range strings.FieldsSeq(commits) {
			if content, err := Run(ctx, top, "cat-file", "blob", at+":"+name); err == nil && !yield([]byte(content)) {
				return
			}
		}
	}
}
