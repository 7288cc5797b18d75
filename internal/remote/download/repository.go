package download

import (
	"context"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
)

// access is a repository, and how the caller logs in to it.
type access struct {
	url      string
	key      string // for ssh
	includes string // git config files, one a line
}

// repository is an [access] with the names that may be shown and stored.
type repository struct {
	access
	host     string
	name     string // for messages
	identity string // for the cache; it holds no credentials

	expected *constraint.Version // see [Caller.Expects]
}

var gitSchemes = []string{"https", "http", "ssh", "git", "file"}

// isSafeAddress reports whether a URL has one of some schemes, and no host or user that ssh would take for an option.
func isSafeAddress(u *url.URL, schemes []string) bool {
	looksLikeOption := strings.HasPrefix(u.Host, "-") || strings.HasPrefix(u.User.Username(), "-")
	return slices.Contains(schemes, u.Scheme) && !looksLikeOption
}

// repositoryOf returns a git source's repository. As in the engines, a parameter that they
// do not know stays in the URL.
func (c *cloner) repositoryOf(ctx context.Context, by Caller, s source.Source, via redirects) (repository, error) {
	u, err := url.Parse(s.Address)
	if err != nil || !isSafeAddress(u, gitSchemes) {
		return repository{}, diag.Unanswered.Errorf("use an https or ssh address",
			"%s has an address that is not safe to give to git", via.what)
	}
	query, _ := url.ParseQuery(s.Query) // the engines, too, keep the parameters that do parse
	key, err := base64.StdEncoding.DecodeString(query.Get("sshkey"))
	switch {
	case u.Host == "" && u.Scheme != "file":
		return repository{}, diag.Unavailable.Errorf("write "+u.Scheme+"://HOST/PATH", "its address names no host")
	case err != nil:
		return repository{}, &diag.Diagnostic{
			Kind:    diag.Unavailable,
			Message: "its sshkey is not base64",
			Hint:    "encode the key with base64, and write each + as %2B",
		}
	}
	for _, name := range []string{"ref", "depth", "sshkey", "archive"} {
		query.Del(name)
	}
	u.RawQuery = query.Encode()
	r := repository{
		access:   access{url: u.String(), key: string(key), includes: c.includesFor(ctx, by)},
		host:     u.Host,
		name:     via.what,
		identity: source.Source{Kind: source.Git, Address: s.Address, Query: u.RawQuery}.Identity(),
		expected: by.Expects,
	}
	if via.hops == 0 {
		r.name = source.Redact(u.Host + u.Path)
	}
	return r, nil
}
