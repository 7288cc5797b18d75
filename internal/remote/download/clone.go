package download

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// cloneDir is the clone's folder in the scratch folder.
const cloneDir = "module"

// clone checks a revision out, and caches it. name is a branch or a tag that is at that revision, or "".
func (c *cloner) clone(ctx context.Context, r repository, want revision, name string) (Module, error) {
	var m Module
	err := c.withRemote(ctx, r, 30*c.web.Timeout, func(ctx context.Context, remote git.Remote) error {
		// git includes these files by itself here, and including one twice would send its HTTP headers twice.
		own := c.conditionalIncludes(ctx).For(remote.Scratch, cloneDir)
		remote.Includes = slices.DeleteFunc(remote.Includes, func(file string) bool {
			return slices.Contains(own, file)
		})

		w := worktree{remote}
		if err := w.checkOut(ctx, want, name); err != nil {
			return err
		}
		commit := w.revParse(ctx, "HEAD") // init takes a repository with no commit for an empty module
		if ctx.Err() != nil {
			return ctx.Err()
		}
		var err error
		m, err = c.collect(commitKey(r.identity, commit, want.depth), func(got *content) error {
			if err := got.addCheckout(os.DirFS(filepath.Join(remote.Scratch, cloneDir))); err != nil {
				return diag.Unanswered.Errorf("call a smaller repository", "%s cannot be read: %v", r.name, err)
			}
			return nil
		})
		m.Commit = commit
		if err != nil || commit == "" {
			return err
		}
		if name == "" && git.MayBeCommit(want.ref) && strings.HasPrefix(m.Commit, strings.ToLower(want.ref)) {
			c.saveReachable(r.identity, want.ref, m.Commit, w.tipsContaining(ctx, m.Commit))
		}
		return nil
	})
	return m, err
}

// worktree is a clone in a remote's scratch folder.
type worktree struct{ git.Remote }

var (
	// needsHistory matches git's errors for a shallow clone that a full one may get past. A server that speaks only
	// the dumb protocol gives no shallow clone, and a branch may be gone since it was listed.
	needsHistory = regexp.MustCompile(`shallow|not found in upstream`)

	noSuchRef = regexp.MustCompile(`pathspec|not a tree|unable to read tree|non-commit|invalid reference|` +
		`outside repository|not a valid branch name`)
	noSubmoduleURL = regexp.MustCompile(`(?i)No url found for submodule path '(.*)'`)
	noSubmoduleRef = regexp.MustCompile(`not our ref|did not contain|Unable to find current revision`)
)

// checkOut clones a revision with its submodules. It fetches only one commit if name, a branch or a tag, is at it.
// Otherwise it takes the whole history, as the engines always do. To fetch a commit by its ID would be quicker, but
// would also find one that no clone has.
func (w worktree) checkOut(ctx context.Context, want revision, name string) error {
	if name != "" {
		err := w.clone(ctx, "--depth=1", "--no-tags", "--branch="+name)
		if err == nil && w.revParse(ctx, "HEAD") == want.ref {
			return w.addSubmodules(ctx, want.depth)
		}
		if err != nil && (want.depth > 0 || !needsHistory.MatchString(err.Error())) {
			return err
		}
	}
	if err := w.clone(ctx); err != nil {
		return err
	}
	if err := w.switchTo(ctx, want); err != nil {
		return err
	}
	return w.addSubmodules(ctx, want.depth)
}

// clone runs git clone, in place of any earlier clone.
func (w worktree) clone(ctx context.Context, options ...string) error {
	if err := os.RemoveAll(filepath.Join(w.Scratch, cloneDir)); err != nil {
		return err
	}
	args := append([]string{"clone", "--progress", "--template=", "--origin=origin"}, options...)
	_, err := w.Run(ctx, ".", append(args, "--", w.URL, cloneDir)...)
	return err
}

// switchTo checks out a revision in a full clone, and resolves its ref as the caller's release does.
func (w worktree) switchTo(ctx context.Context, want revision) error {
	target := want.ref
	if target == "" {
		return nil
	}
	if !want.byCheckout {
		target = w.revParse(ctx, want.ref, "refs/remotes/origin/"+want.ref, "refs/tags/"+want.ref)
		if target == "" {
			return errors.Join(ctx.Err(), errNoRef)
		}
	}
	_, err := w.Run(ctx, cloneDir, "checkout", "--progress", target)
	if err != nil && noSuchRef.MatchString(err.Error()) {
		return errNoRef
	}
	return err
}

// revParse returns the commit of the first name that has one, or "".
func (w worktree) revParse(ctx context.Context, names ...string) string {
	for _, name := range names {
		if commit, err := w.Run(ctx, cloneDir, "rev-parse", "--verify", "--quiet", name+"^{commit}"); err == nil {
			return commit
		}
	}
	return ""
}

// addSubmodules checks out the submodules. Where the repository itself is at fault, the error is [diag.Unavailable].
func (w worktree) addSubmodules(ctx context.Context, depth int) error {
	// git submodule is a shell script, and takes as long as the clone even where it has nothing to do.
	index, err := w.Run(ctx, cloneDir, "ls-files", "--stage")
	if hasSubmodule := strings.Contains("\n"+index, "\n160000 "); err == nil && !hasSubmodule {
		return nil
	}
	args := []string{"submodule", "update", "--init", "--recursive", "--progress"}
	if depth > 0 {
		args = append(args, "--depth", strconv.Itoa(depth))
	}
	_, err = w.Run(ctx, cloneDir, args...)
	if err == nil {
		return nil
	}
	const hint = "call a version of the module whose submodules can be checked out"
	if match := noSubmoduleURL.FindStringSubmatch(err.Error()); match != nil {
		return diag.Unavailable.Errorf(hint,
			"the repository has a submodule at %s that its .gitmodules does not name", match[1])
	}
	if noSubmoduleRef.MatchString(err.Error()) {
		return diag.Unavailable.Errorf(hint, "the repository has a submodule at a commit that cannot be fetched")
	}
	return err
}

// tipsContaining returns the commits of some branches and tags that lead to a commit, the tags first.
func (w worktree) tipsContaining(ctx context.Context, commit string) []string {
	const peeled = "--format=%(if)%(*objectname)%(then)%(*objectname)%(else)%(objectname)%(end)"
	// A failure only makes the next run clone again.
	listed, _ := w.Run(ctx, cloneDir, "for-each-ref", "--count=32", "--sort=-refname", "--contains="+commit, peeled)
	return strings.Fields(listed)
}

// addCheckout adds the files of a checkout without git's or Mercurial's own, and follows no link in it.
func (c *content) addCheckout(files fs.FS) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (entry.Name() == filename.GitDir || name == ".hg"):
			return fs.SkipDir
		case entry.Name() == filename.GitDir: // a submodule's pointer into that folder
			return nil
		case entry.IsDir():
			return c.add(name, fs.ModeDir, 0, nil)
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(files, name)
			content := strings.NewReader(filepath.ToSlash(target))
			return errors.Join(err, c.add(name, fs.ModeSymlink, content.Size(), content))
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		f, err := files.Open(name)
		if err != nil {
			return err
		}
		defer f.Close()
		return c.add(name, info.Mode().Perm(), info.Size(), f)
	})
}
