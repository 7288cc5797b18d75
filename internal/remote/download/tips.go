package download

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// tips is a shallow clone, which gets commits of branches and tags as a run comes to need them. A transfer costs far
// more than one commit in it, so each takes all that are wanted by then, and the last takes every tag.
type tips struct {
	mu     sync.Mutex
	wanted map[string]git.Name // by commit

	transferring sync.Mutex // guards the fields below
	transfers    int
	exists       bool
	oneByOne     bool             // a batch has failed, perhaps for a tag that nobody needs
	results      map[string]error // of the transfer that was to bring a commit
}

// maxTransfers is the number of the transfer that takes every tag. Only a branch can need a later one.
const maxTransfers = 3

// tipsKey keeps the sources with a depth apart, since for those the whole history is no way out of a failure.
type tipsKey struct {
	access
	hasDepth bool
}

// transferTip returns a clone that has the commit of a branch or a tag.
func (c *cloner) transferTip(ctx context.Context, r repository, want revision, refs *git.Refs) (folder, error) {
	key, commit := tipsKey{r.access, want.depth > 0}, want.ref
	dir := folder(fmt.Sprint("tips-", key.hasDepth))
	t := c.tips.Get(key, func() *tips { return &tips{wanted: map[string]git.Name{}, results: map[string]error{}} })
	t.want(refs, commit)

	t.transferring.Lock()
	defer t.transferring.Unlock()
	if err, done := t.results[commit]; done {
		return dir, err
	}
	t.transfers++
	if t.transfers >= maxTransfers {
		t.want(refs, slices.Collect(maps.Values(refs.Tags))...)
	} else if r.expected != nil {
		t.want(refs, releasesSince(*r.expected, commit, refs)...)
	}
	for {
		var batch map[string]git.Name
		err := c.inClone(ctx, r, dir, func(ctx context.Context, into clone) error {
			batch = t.nextBatch(commit)
			return shallowError(t.transfer(ctx, into, batch), want)
		})
		if err != nil && len(batch) > 1 {
			t.oneByOne = true
			continue
		}
		t.exists = t.exists || err == nil
		for commit := range batch {
			t.results[commit] = err
		}
		return dir, err
	}
}

// want asks for some commits in the next transfer. It passes over those that have no name to be fetched by.
func (t *tips) want(refs *git.Refs, commits ...string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, commit := range commits {
		if name, ok := refs.NameOf(commit); ok {
			t.wanted[commit] = name
		}
	}
}

// nextBatch returns what to transfer along with a commit: all that is wanted, and has been in no transfer yet.
func (t *tips) nextBatch(commit string) map[string]git.Name {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.oneByOne {
		return map[string]git.Name{commit: t.wanted[commit]}
	}
	maps.DeleteFunc(t.wanted, func(commit string, _ git.Name) bool {
		_, done := t.results[commit]
		return done
	})
	return maps.Clone(t.wanted)
}

// transfer brings some commits into the clone, without their history.
func (t *tips) transfer(ctx context.Context, into clone, batch map[string]git.Name) error {
	commits := slices.Sorted(maps.Keys(batch))
	if !t.exists {
		if len(commits) == 1 { // git clone is one process where init and fetch are five, but it takes only one name
			return into.createFromRemote(ctx, "--depth=1", "--no-tags", "--branch="+batch[commits[0]].Short)
		}
		if err := into.createEmpty(ctx, git.ObjectFormat(commits[0])); err != nil {
			return err
		}
	}
	var refspecs []string
	for _, commit := range commits {
		refspecs = append(refspecs, "+"+batch[commit].Full+":refs/fetched/"+commit)
	}
	args := []string{"fetch", "--progress", "--depth=1", "--no-tags", "--no-recurse-submodules", "--stdin", "origin"}
	_, err := into.remote.Feed(ctx, string(into.dir), refspecs, slices.Concat(throwaway, args)...)
	return err
}

// releasesSince returns the commits of the tags from a version on, in each series that has a tag at a commit.
func releasesSince(oldest constraint.Version, commit string, refs *git.Refs) (commits []string) {
	series := map[string]bool{}
	for name, at := range refs.Tags {
		if at == commit {
			tag, _ := source.ParseTag(name)
			series[tag.Series] = true
		}
	}
	for name, at := range refs.Tags {
		if tag, ok := source.ParseTag(name); ok && series[tag.Series] && !tag.Version.LessThan(oldest) {
			commits = append(commits, at)
		}
	}
	return commits
}

// needsHistory matches git's errors for a shallow clone that a full one may get past, or explain. A server that speaks
// only the dumb protocol gives no shallow clone, a ref may have gone or moved since it was listed, and a tag may be on
// something else than a commit.
var needsHistory = lazyregexp.New(`(?i)shallow|not found in upstream|find remote ref|not a valid object name|` +
	`non-commit|expected commit|not a commit`)

// errNeedsHistory is never shown, since a full clone follows it.
var errNeedsHistory = &diag.Diagnostic{Kind: diag.Unanswered, Message: "a shallow clone does not have the commit"}

// shallowError returns [errNeedsHistory] in the place of an error of git that a full clone may get past, if the engine
// would make one.
func shallowError(err error, want revision) error {
	if err != nil && want.depth == 0 && !isDiagnostic(err) && needsHistory.MatchString(err.Error()) {
		return errNeedsHistory
	}
	return err
}
