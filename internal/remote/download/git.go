package download

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// cloner gets modules from git as the engines do, with the user's own git, settings and credentials. It lists a
// repository's refs, so that it sees a tag move, and fetches only the commits that the cache lacks.
type cloner struct {
	store
	web *web.Client

	slots   parallel.Slots
	hosts   web.Hosts
	scratch scratch

	includes  once.Map[struct{}, git.Includes]
	remotes   once.ErrMap[access, git.Remote]
	refLists  once.ErrMap[refListKey, *git.Refs]
	tips      once.Map[tipsKey, *tips]
	histories once.ErrMap[access, folder]
	named     once.ErrMap[moduleKey, Module] // the commits that a server has named
	modules   once.ErrMap[moduleKey, Module]
}

type moduleKey struct {
	access
	revision
}

// fetch returns the whole repository of a git source at its ref, from the cache if that has the commit.
func (c *cloner) fetch(ctx context.Context, by Caller, s source.Source, via redirects) (Module, error) {
	r, err := c.repositoryOf(ctx, by, s, via)
	if err != nil {
		return Module{}, err
	}
	want := revision{ref: s.Parameter("ref"), byCheckout: by.runsCheckout()}
	if depth, _ := strconv.Atoi(s.Parameter("depth")); depth > 0 && !by.Terragrunt {
		want.depth = depth
	}
	serverNamesCommit := via.hops > 0 && want.depth == 0 && git.ObjectFormat(want.ref) != ""
	if !serverNamesCommit {
		return c.fetchListed(ctx, r, via.recorded, want)
	}
	return c.named.Get(moduleKey{r.access, revision{ref: want.ref}}, func() (Module, error) {
		return c.fetchNamed(ctx, r, want)
	})
}

// fetchNamed returns a commit that a registry or a page has named. A commit cannot move, and such a call has no ref of
// its own to explain, so a listing could only show that the repository has lost it. That is rare, and is looked for
// once in a while.
func (c *cloner) fetchNamed(ctx context.Context, r repository, want revision) (Module, error) {
	if c.wasSeenLately(r.identity, want.ref) {
		if m, cached := c.loadCommit(r.identity, want.ref, want.depth); cached {
			return m, nil
		}
	}
	m, err := c.fetchListed(ctx, r, "", want)
	if err == nil {
		c.saveSeen(r.identity, want.ref)
	}
	return m, err
}

// fetchListed lists a repository's refs, and returns what they lead to. recorded is as in [redirects].
func (c *cloner) fetchListed(ctx context.Context, r repository, recorded string, want revision) (Module, error) {
	refs, err := c.refsFor(ctx, r, want.ref)
	if err != nil {
		return Module{}, cmp.Or(c.queryError(ctx, r), err)
	}
	m, err := c.fetchPreferring(ctx, r, recorded, want, refs)
	m.Pin, m.Tags = want.pin(refs, m.Commit), refs.Tags
	return m, err
}

// fetchPreferring returns the commit that a module lock has recorded for a revision, while the repository has it.
// Otherwise, and if the revision is a commit itself, it returns what the revision leads to now.
func (c *cloner) fetchPreferring(
	ctx context.Context, r repository, recorded string, want revision, refs *git.Refs,
) (Module, error) {
	now, _ := want.resolve(refs) // a branch or a tag may be gone
	namesCommit := git.MayBeCommit(want.ref) && refs.BranchOrTag(want.ref) == ""
	if git.MayBeCommit(recorded) && recorded != now && !namesCommit {
		if m, err := c.fetchRevision(ctx, r, revision{ref: recorded}, refs); !errors.Is(err, errNoRef) {
			return m, err
		}
	}
	return c.fetchRevision(ctx, r, want, refs)
}

// fetchRevision is [cloner.fetch] once the repository has listed its refs.
func (c *cloner) fetchRevision(ctx context.Context, r repository, want revision, refs *git.Refs) (Module, error) {
	commit, err := want.resolve(refs)
	if err != nil {
		return Module{}, err
	}
	commit = cmp.Or(commit, c.loadReachable(r.identity, want.ref, refs))
	if commit != "" {
		want = revision{ref: commit, depth: want.depth} // so that every spelling of one commit shares a download
	}
	return c.modules.Get(moduleKey{r.access, want}, func() (Module, error) {
		if m, cached := c.loadCommit(r.identity, commit, want.depth); cached {
			return m, nil
		}
		return c.download(ctx, r, want, refs)
	})
}

// download reads a revision from the repository, and caches it. It transfers only that commit if a branch or a tag is
// at it, and otherwise the whole history, as the engines always do. To fetch a commit by its ID would be quicker, but
// would also find one that no clone has.
func (c *cloner) download(ctx context.Context, r repository, want revision, refs *git.Refs) (m Module, _ error) {
	_, isNamed := refs.NameOf(want.ref)
	_, hasHistory := c.histories.Peek(r.access)
	if want.depth > 0 || isNamed && !hasHistory {
		dir, err := c.transferTip(ctx, r, want, refs)
		if err == nil {
			m, err = c.export(ctx, r, dir, want)
		}
		if want.depth > 0 || !errors.Is(err, errNeedsHistory) {
			return m, err
		}
	}
	dir, err := c.transferHistory(ctx, r)
	if err != nil {
		return m, err
	}
	commit, err := c.findInHistory(ctx, r, dir, want)
	if err != nil {
		return m, err
	}
	return c.export(ctx, r, dir, revision{ref: commit})
}

// queryError is for a repository whose refs could not be listed. It tries again without the query in the URL, and if
// that works, returns an error that blames the query. It returns nil if the URL has none.
func (c *cloner) queryError(ctx context.Context, r repository) error {
	var queried bool
	r.url, _, queried = strings.Cut(r.url, "?")
	if !queried {
		return nil
	}
	if _, err := c.refs(ctx, r, false); err != nil {
		return err // it may be the same for many repositories, and is then reported once
	}
	return &diag.Diagnostic{
		Kind:    diag.Unavailable,
		Message: "init passes a parameter other than ref, depth and sshkey on to git, which then finds no repository",
		Hint:    "name a tag, a branch or a commit with ?ref=, and remove the other parameters",
	}
}
