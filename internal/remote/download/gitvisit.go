package download

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

const visitLimit = 15 * time.Minute

var (
	// These match git's words, and not the name of a repository, which can be anything.
	quoted      = regexp.MustCompile(`'[^']*'`)
	unreachable = regexp.MustCompile(`(?i)could not resolve (hostname|host|proxy)|(failed to|unable to|couldn't) ` +
		`connect|connection (refused|timed out)|` +
		`operation timed out|network is unreachable|no route to host|CONNECT tunnel failed.*|HTTP code \d+ from ` +
		`proxy|(SSL|server) certificate .*`)
	lockedOut = regexp.MustCompile(`could not read (Username|Password)|Permission denied \(|Host key verification`)
	// A server drops connections when it gets more of them at once than it allows.
	overloaded = regexp.MustCompile(`(?i)kex_exchange_identification|connection reset|returned error: (429|50[234])`)

	routeOf = regexp.MustCompile(`^(?:(\w+)://)?(?:[^/]*@)?([^/]*?)(?::[^\d].*|/.*)?$`)
)

// visit runs git commands against a repository, in a scratch folder. It ends them if git prints nothing for a while.
// Its error is a [*diag.Diagnostic].
func (c *cloner) visit(ctx context.Context, r repository, silence time.Duration, work func(
	context.Context, git.Remote,
) error) error {
	defer c.slots.Take()()
	scratch, remove, err := safewrite.Scratch()
	if err != nil {
		return diag.Unanswered.Errorf("make room there, or set TMPDIR", "git has no folder to work in below %s",
			os.TempDir())
	}
	defer remove()
	remote := git.Remote{
		URL: r.url, Scratch: scratch, Includes: strings.FieldsFunc(r.includes, func(c rune) bool { return c == '\n' }),
	}
	if r.key != "" {
		remote.KeyFile = filepath.Join(scratch, "key")
		if err := os.WriteFile(remote.KeyFile, []byte(r.key), 0o600); err != nil {
			return diag.Of(err)
		}
	}
	attempt := func() error {
		ctx, cancel := context.WithTimeout(ctx, visitLimit)
		defer cancel()
		ctx, watch := web.Watch(ctx, silence)
		defer watch.Stop()
		remote.Progress = watch
		if err = work(ctx, remote); err != nil && ctx.Err() != nil {
			return r.timeout(silence)
		}
		return err
	}
	for retry := 1; ; retry++ {
		if err := attempt(); err == nil || retry > gitRetries || !overloaded.MatchString(err.Error()) {
			return r.explain(err)
		}
		time.Sleep(time.Duration(retry) * gitPause)
	}
}

const (
	gitRetries = 2
	gitPause   = 300 * time.Millisecond
)

func (r repository) timeout(silence time.Duration) *diag.Diagnostic {
	return diag.Unanswered.Errorf(web.AllowTime, "%s timed out: git got nothing for %v, or took over %v",
		r.host, silence, visitLimit)
}

func (r repository) explain(err error) error {
	if err == nil || errors.As(err, new(*diag.Diagnostic)) {
		return err
	}
	switch said := source.Scrub(err.Error()); {
	case errors.Is(err, git.ErrMissing):
		return diag.Unanswered.Errorf("install git", "a module is in git, and %v", err)
	case lockedOut.MatchString(said): // the message names no repository, so it is reported once for the host
		return diag.Unanswered.Errorf("give git a credential or a key for that host, so that git ls-remote works "+
			"with no prompt", "git cannot log in to %s: %s", r.host, said)
	default:
		return diag.Unanswered.Errorf("make git ls-remote work for that address with no prompt",
			"git cannot fetch %s: %s", r.name, said)
	}
}

// refs lists a repository's branches and tags, once in a run. As it is the first contact, it also finds out which hosts
// are down. A host is down for one protocol and port only: a firewall that blocks ssh lets https through.
func (c *cloner) refs(ctx context.Context, r repository) (*git.Refs, error) {
	return c.listings.Get(r.access, func() (refs *git.Refs, _ error) {
		silence := 3 * c.web.Patience
		err := c.visit(ctx, r, silence, func(ctx context.Context, remote git.Remote) error {
			rewritten, err := remote.Rewritten(ctx)
			if err != nil {
				return err
			}
			protocol, route := routeTo(rewritten)
			if down := c.hosts.Down(route); down != nil {
				return down
			}
			began := time.Now()
			refs, err = remote.Refs(ctx)
			if err != nil && ctx.Err() != nil {
				return c.hosts.Stalled(route, began, r.timeout(silence))
			} else if why := whyUnreachable(err); why != "" {
				return c.hosts.Unreachable(route, began, diag.Unanswered.Errorf(web.CheckNetwork,
					"%s cannot be reached by git over %s: %s", r.host, protocol, why))
			}
			c.hosts.Answered(route)
			return err
		})
		return refs, err
	})
}

func whyUnreachable(err error) string {
	if err == nil {
		return ""
	}
	return unreachable.FindString(quoted.ReplaceAllString(err.Error(), ""))
}

// routeTo returns the protocol of a URL or of an address such as git@host:path, and that together with the host and the
// port.
func routeTo(address string) (protocol, route string) {
	protocol, host := "ssh", address
	if match := routeOf.FindStringSubmatch(address); match != nil {
		host = match[2]
		if match[1] != "" {
			protocol = match[1]
		}
	}
	return protocol, protocol + " " + host
}

// conditionalIncludes reads them once in a run.
func (c *cloner) conditionalIncludes(ctx context.Context) git.Includes {
	return c.includes.Get(struct{}{}, func() git.Includes {
		scratch, remove, err := safewrite.Scratch()
		if err != nil {
			return nil // the visit that follows reports it
		}
		defer remove()
		return git.ReadIncludes(ctx, scratch)
	})
}
