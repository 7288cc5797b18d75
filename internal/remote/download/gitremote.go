package download

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

const (
	gitTimeout = 15 * time.Minute
	gitRetries = 2
	gitPause   = 300 * time.Millisecond
)

// These match what git and ssh print.
var (
	// quoted matches the name of a repository, which can be anything and so must not be searched.
	quoted      = lazyregexp.New(`'[^']*'`)
	unreachable = lazyregexp.New(`(?i)could not resolve (hostname|host|proxy)|` +
		`(failed to|unable to|couldn't) connect|connection (refused|timed out)|operation timed out|` +
		`network is unreachable|no route to host|` +
		`CONNECT tunnel failed.*|HTTP code \d+ from proxy|(SSL|server) certificate .*`)
	loginFailed = lazyregexp.New(`could not read (Username|Password)|Permission denied \(|Host key verification`)
	// A server drops connections when it gets more of them at once than it allows.
	overloaded = lazyregexp.New(`(?i)kex_exchange_identification|connection reset|returned error: (429|50[234])`)
)

// addressParts captures the protocol, if there is one, and the host with its port.
var addressParts = lazyregexp.New(`^(?:(\w+)://)?(?:[^/]*@)?([^/]*?)(?::[^\d].*|/.*)?$`)

// gitWork runs git commands against a remote.
type gitWork func(context.Context, git.Remote) error

// withRemote calls work with a remote for the repository. It ends git if that prints nothing for as long as silence,
// and repeats the work if the server is overloaded. Its error wraps a [diag.Diagnostic].
func (c *cloner) withRemote(ctx context.Context, r repository, silence time.Duration, work gitWork) error {
	defer c.slots.Take()()
	remote, err := c.remotes.Get(r.access, func() (git.Remote, error) { return c.scratch.newRemote(r.access) })
	if err != nil {
		return diag.Unanswered.Errorf("make room there, or set TMPDIR",
			"git has no folder to work in below %s", os.TempDir())
	}
	attempt := func() error {
		ctx, cancel := context.WithTimeout(ctx, gitTimeout)
		defer cancel()
		ctx, watch := web.Watch(ctx, silence)
		defer watch.Stop()
		remote.Progress = watch
		err := work(ctx, remote)
		if err != nil && ctx.Err() != nil {
			return r.timeoutError(silence)
		}
		return err
	}
	for retry := 1; ; retry++ {
		if err := attempt(); retry > gitRetries || !isOverloaded(err) {
			return r.diagnose(err)
		}
		time.Sleep(time.Duration(retry) * gitPause)
	}
}

// isOverloaded reports whether git has failed because the server was too busy.
func isOverloaded(err error) bool {
	return err != nil && !isDiagnostic(err) && overloaded.MatchString(err.Error())
}

// isDiagnostic tells an error of this package from one that holds git's own words.
func isDiagnostic(err error) bool { return errors.As(err, new(*diag.Diagnostic)) }

func (r repository) timeoutError(silence time.Duration) *diag.Diagnostic {
	return diag.Unanswered.Errorf(web.HintAllowTime,
		"%s timed out: git got nothing for %v, or took over %v", r.host, silence, gitTimeout)
}

// diagnose turns an error of git into a diagnostic with no credentials in it. It returns any other error as it is.
func (r repository) diagnose(err error) error {
	if err == nil || isDiagnostic(err) {
		return err
	}
	switch said := source.RedactMessage(err.Error()); {
	case errors.Is(err, git.ErrMissing):
		return diag.Unanswered.Errorf("install git", "a module is in git, and %v", err)
	case loginFailed.MatchString(said): // the message names no repository, so it is reported once for the host
		const hint = "give git a credential or a key for that host, so that git ls-remote works with no prompt"
		return diag.Unanswered.Errorf(hint, "git cannot log in to %s: %s", r.host, said)
	default:
		return diag.Unanswered.Errorf("make git ls-remote work for that address with no prompt",
			"git cannot fetch %s: %s", r.name, said)
	}
}

// refsFor returns the listing that resolves a ref, which has the default branch only if that matters.
func (c *cloner) refsFor(ctx context.Context, r repository, ref string) (*git.Refs, error) {
	if ref != "" {
		if refs, err := c.refs(ctx, r, false); err != nil || !refs.DependsOnHead(ref) {
			return refs, err
		}
	}
	return c.refs(ctx, r, true)
}

type refListKey struct {
	access
	withHead bool
}

// refs lists a repository's branches and tags, once in a run. As it is the first contact, it also finds out which hosts
// are down. A host is down for one protocol and port only: a firewall that blocks ssh lets https through.
func (c *cloner) refs(ctx context.Context, r repository, withHead bool) (*git.Refs, error) {
	return c.refLists.Get(refListKey{r.access, withHead}, func() (refs *git.Refs, _ error) {
		silence := 3 * c.web.Timeout
		err := c.withRemote(ctx, r, silence, func(ctx context.Context, remote git.Remote) (err error) {
			if c.hosts.AnyDown() {
				if down := c.hosts.Down(askRoute(ctx, remote).key()); down != nil {
					return down
				}
			}
			began := time.Now()
			refs, err = remote.Refs(ctx, withHead)
			if err == nil {
				c.hosts.MarkAnswered(routeTo(refs.From).key())
				return nil
			}
			switch taken, why := askRoute(ctx, remote), whyUnreachable(err); {
			case ctx.Err() != nil:
				return c.hosts.MarkStalled(taken.key(), began, r.timeoutError(silence))
			case why != "":
				down := diag.Unanswered.Errorf(web.HintCheckNetwork,
					"%s cannot be reached by git over %s: %s", r.host, taken.protocol, why)
				return c.hosts.MarkUnreachable(taken.key(), began, down)
			default:
				c.hosts.MarkAnswered(taken.key())
				return err
			}
		})
		return refs, err
	})
}

// whyUnreachable returns the words in an error of git which say that no connection could be made, or "".
func whyUnreachable(err error) string {
	if err == nil {
		return ""
	}
	return unreachable.FindString(quoted.ReplaceAllString(err.Error(), ""))
}

// route is how git reaches a repository.
type route struct {
	protocol string
	host     string // with its port
}

// key returns the name under which a route is marked as down.
func (r route) key() string { return r.protocol + " " + r.host }

// routeTo returns the route of a URL, or of an address such as git@host:path.
func routeTo(address string) route {
	if match := addressParts.FindStringSubmatch(address); match != nil {
		return route{cmp.Or(match[1], "ssh"), match[2]}
	}
	return route{"ssh", address}
}

// askRoute returns the route of a remote that has not answered. That takes a process, so it waits for a failure.
func askRoute(ctx context.Context, remote git.Remote) route {
	address, _ := remote.EffectiveURL(context.WithoutCancel(ctx)) // if this fails, so does the listing
	return routeTo(address)
}

// conditionalIncludes returns the includeIf settings of the user's git, which it reads once in a run.
func (c *cloner) conditionalIncludes(ctx context.Context) git.Includes {
	return c.includes.Get(struct{}{}, func() git.Includes {
		dir, err := c.scratch.open()
		if err != nil {
			return nil // withRemote then fails in the same way, and reports it
		}
		return git.ReadIncludes(ctx, dir)
	})
}

// includesFor returns the config files that git would read for the caller's own clones, one a line.
func (c *cloner) includesFor(ctx context.Context, by Caller) string {
	return strings.Join(c.conditionalIncludes(ctx).For(by.Dir, filename.DataDir+"/modules/module"), "\n")
}
