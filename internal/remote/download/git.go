package download

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/render/inert"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	cloneLimit     = 15 * time.Minute
	shortestCommit = 7 // a shorter ref may be a branch or tag that the commit's ID starts with by chance
)

var (
	schemes = []string{"https", "http", "ssh", "git", "file"}
	// These characters would make git read a ref as an option or a refspec.
	unsafeRef = regexp.MustCompile(`^[-+^]|[:*\s\x00-\x1f]`)
	// These errors call for a full fetch: a server may refuse a shallow fetch or a fetch by commit,
	// and no server takes an abbreviated commit.
	needsHistory = regexp.MustCompile(`couldn't find remote ref|not our ref|unadvertised|shallow|invalid refspec|remote end hung up`)
	unreachable  = regexp.MustCompile(`(?i)resolve (host|proxy)|(failed to|unable to|couldn't) connect|connection (refused|timed out)|unreachable|no route|CONNECT tunnel|after CONNECT|certificate`)
	lockedOut    = regexp.MustCompile(`could not read (Username|Password)|Permission denied \(|Host key verification`)
	address      = regexp.MustCompile(`^unable to access '.*?': `)
)

// clone checks a repository out as Terraform and OpenTofu do, with the user's own git, settings and credentials.
func (f *Fetcher) clone(ctx context.Context, s source.Source) (Module, error) {
	u, err := url.Parse(s.Address)
	ref := s.Parameter("ref")
	if err != nil || !slices.Contains(schemes, u.Scheme) || strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-") || unsafeRef.MatchString(ref) {
		return Module{}, web.Failf("use an https or ssh address, and a plain ref", "%s is not a source that is safe to give to git", s)
	}
	defer f.clones.Take()()
	if down := f.gitHosts.Down(u.Host); down != nil {
		return Module{}, down
	}
	scratch, err := os.MkdirTemp("", "lockaudit-")
	if err != nil {
		return Module{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	ctx, cancel := context.WithTimeout(ctx, cloneLimit)
	defer cancel()
	ctx, watch := web.Watch(ctx, 3*f.session.Web.Patience)
	defer watch.Stop()

	c, began := &checkout{ctx: ctx, watch: watch, dir: filepath.Join(scratch, "module")}, time.Now()
	c.useKey(filepath.Join(scratch, "key"), s.Parameter("sshkey"))
	commit := c.make(s.Address, ref)
	if c.err != nil {
		return Module{}, f.explain(c, u, began)
	}
	f.gitHosts.Answered(u.Host)
	if depth, _ := strconv.Atoi(s.Parameter("depth")); depth > 0 && len(ref) >= shortestCommit && strings.HasPrefix(commit, ref) {
		return Module{}, &Refusal{Message: "with depth, init takes a branch or a tag for ref, and no commit", Hint: "remove depth from the source"}
	}
	m, err := capture(os.DirFS(c.dir))
	if err != nil {
		return m, web.Failf("call a smaller repository", "%s cannot be read: %v", s, err)
	}
	m.Commit = commit
	return m, nil
}

func (f *Fetcher) explain(c *checkout, u *url.URL, began time.Time) error {
	var down *web.Failure
	switch said := web.Scrub(c.err.Error()); {
	case errors.Is(c.err, errNoRef):
		return &Refusal{Message: "the repository has no such ref", Hint: "name a tag, a branch or a commit that it has"}
	case errors.Is(c.err, git.ErrMissing):
		return web.Failf("install git", "a module is in git, and %v", c.err)
	case c.watch.Fired():
		down = web.Failf(web.AllowTime, "%s timed out: git got nothing for %v", u.Host, 3*f.session.Web.Patience)
	case unreachable.MatchString(said):
		down = web.Failf(web.CheckNetwork, "%s cannot be reached by git: %s", u.Host, address.ReplaceAllString(said, ""))
	case lockedOut.MatchString(said): // the message names no repository, so it is reported once for the host
		return web.Failf("give git a credential or a key for that host, so that git ls-remote works with no prompt", "git cannot log in to %s: %s", u.Host, said)
	default:
		return web.Failf("make git ls-remote work for that address with no prompt", "git cannot fetch %s%s: %s", u.Host, u.Path, said)
	}
	f.gitHosts.GiveUp(u.Host, began, down)
	return down
}

// checkout runs git commands in one scratch folder. After a command has failed, it skips the rest.
type checkout struct {
	ctx   context.Context
	watch *web.Watchdog
	dir   string
	env   []string
	err   error
}

var errNoRef = errors.New("no such ref")

func (c *checkout) git(args ...string) {
	if c.err == nil {
		cmd := git.Command(c.ctx, c.dir, args...)
		cmd.Env, cmd.Stderr = append(cmd.Env, c.env...), c.watch
		c.watch.Allow(0)
		_, c.err = git.Output(cmd)
	}
}

func (c *checkout) useKey(file, encoded string) {
	if encoded == "" {
		return
	}
	key, err := base64.StdEncoding.DecodeString(encoded)
	if c.err = errors.New("the sshkey is not base64"); err == nil {
		c.err = os.WriteFile(file, key, 0o600)
	}
	c.env = []string{"GIT_SSH_COMMAND=" + cmp.Or(os.Getenv("GIT_SSH_COMMAND"), "ssh") + " -i " + inert.Shell(filepath.ToSlash(file))}
}

// make checks out ref and returns its commit. Where the server allows it, only that commit is fetched.
func (c *checkout) make(remote, ref string) string {
	c.err = cmp.Or(c.err, os.Mkdir(c.dir, 0o700))
	c.git("init", "--quiet", "--template=")
	c.git("remote", "add", "--", "origin", remote)
	c.git("fetch", "--progress", "--no-tags", "--depth=1", "--", "origin", cmp.Or(ref, "HEAD"))
	candidates := []string{"FETCH_HEAD"}
	if c.err != nil && needsHistory.MatchString(c.err.Error()) {
		c.err = nil
		if ref == "" {
			c.git("fetch", "--progress", "origin", "HEAD")
		} else {
			c.git("fetch", "--progress", "--tags", "origin")
			candidates = []string{ref, "origin/" + ref}
		}
	}
	commit := c.resolve(candidates)
	c.git("checkout", "--progress", "--detach", commit)
	if _, err := os.Lstat(filepath.Join(c.dir, filename.GitModules)); err == nil {
		c.git("submodule", "update", "--init", "--recursive", "--progress")
	}
	return commit
}

func (c *checkout) resolve(candidates []string) string {
	if c.err != nil {
		return ""
	}
	for _, name := range candidates {
		if commit, err := git.Run(c.ctx, c.dir, "rev-parse", "--verify", "--quiet", name+"^{commit}"); err == nil {
			return commit
		}
	}
	c.err = cmp.Or(c.ctx.Err(), errNoRef)
	return ""
}

// capture reads a checkout into memory, and follows no link in it.
func capture(files fs.FS) (Module, error) {
	c := newContent()
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == filename.GitDir:
			return fs.SkipDir
		case entry.IsDir():
			return c.add(name, fs.ModeDir, 0, nil)
		case entry.Type() == fs.ModeSymlink:
			target, err := fs.ReadLink(files, name)
			return errors.Join(err, c.add(name, fs.ModeSymlink, int64(len(target)), strings.NewReader(filepath.ToSlash(target))))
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
		return c.add(name, 0, info.Size(), f)
	})
	return c.module(), err
}
