package download

import (
	"context"
	"strings"

	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// transferHistory returns a clone with the whole history, as the engines make it.
func (c *cloner) transferHistory(ctx context.Context, r repository) (folder, error) {
	const dir = "history"
	return c.histories.Get(r.access, func() (folder, error) {
		return dir, c.inClone(ctx, r, dir, func(ctx context.Context, into clone) error {
			return into.createFromRemote(ctx)
		})
	})
}

// findInHistory returns the commit of a revision in a full clone, or "" for a repository with no commit, which init
// takes for an empty module. It caches where a commit's ID was found, so that the next run needs only the listing.
func (c *cloner) findInHistory(ctx context.Context, r repository, dir folder, want revision) (commit string, _ error) {
	err := c.inClone(ctx, r, dir, func(ctx context.Context, history clone) error {
		commit = history.resolve(ctx, want)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case commit == "" && want.ref != "":
			return errNoRef
		case git.MayBeCommit(want.ref) && strings.HasPrefix(commit, strings.ToLower(want.ref)):
			c.saveReachable(r.identity, want.ref, commit, history.tipsContaining(ctx, commit))
		}
		return nil
	})
	return commit, err
}

// resolve returns the commit that the caller's release ends on for a ref, or "".
func (c clone) resolve(ctx context.Context, want revision) string {
	switch {
	case want.ref == "":
		return c.revParse(ctx, "HEAD")
	case !want.byCheckout:
		return c.revParse(ctx, want.ref, "refs/remotes/origin/"+want.ref, "refs/tags/"+want.ref)
	}
	if commit := c.revParse(ctx, want.ref); commit != "" {
		return commit
	}
	// git checkout takes any other word for the name of a file, and stays on the default branch if it finds one.
	if _, err := c.run(ctx, "ls-files", "--with-tree=HEAD", "--error-unmatch", "--", want.ref); err != nil {
		return ""
	}
	return c.revParse(ctx, "HEAD")
}

// revParse returns the commit of the first name that has one, or "".
func (c clone) revParse(ctx context.Context, names ...string) string {
	for _, name := range names {
		if commit, err := c.run(ctx, "rev-parse", "--verify", "--quiet", name+"^{commit}"); err == nil {
			return commit
		}
	}
	return ""
}

// tipsContaining returns the commits of some branches and tags that lead to a commit, the tags first.
func (c clone) tipsContaining(ctx context.Context, commit string) []string {
	const peeled = "--format=%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"
	// A failure only makes the next run clone again.
	listed, _ := c.run(ctx, "for-each-ref", "--count=32", "--sort=-refname", "--contains="+commit, peeled)
	return strings.Fields(listed)
}
