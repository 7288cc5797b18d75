package registry

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// networkMirror is a server that holds packages under the addresses of their registries.
type networkMirror struct {
	*Client
	location string
}

// versionIndex is a mirror's list of a provider's versions.
type versionIndex struct {
	Versions map[string]struct{} `json:"versions"`
}

func indexName(p lockfile.Address) string { return p.String() + "/index.json" }

// archiveIndex is a mirror's list of a version's packages.
type archiveIndex struct {
	Archives map[platform.Platform]listedArchive `json:"archives"`
}

type listedArchive struct {
	URL    string          `json:"url"`
	Hashes []lockfile.Hash `json:"hashes,omitempty"`
}

func (v Version) indexName() string { return v.Provider.String() + "/" + v.Number.String() + ".json" }

func (m networkMirror) name(lockfile.Address) string {
	u, err := url.Parse(m.location)
	if err != nil {
		return "the network mirror"
	}
	return "the mirror at " + u.Host
}

// getFromMirror reads a mirror's JSON document. It returns the request too, and the URL that links are relative to.
func getFromMirror[T any](
	ctx context.Context, m networkMirror, document, what string, into *T,
) (web.Request, *url.URL, error) {
	base, err := url.Parse(m.location)
	if err != nil || base.Scheme != "https" {
		return web.Request{}, nil, diag.Unanswered.Errorf("correct it in the CLI config file",
			"the url of a network_mirror is not an https URL")
	}
	r, err := m.authorizedRequest(ctx, base.Host, below(base, document), what)
	if err != nil {
		return r, nil, err
	}
	reply, err := web.GetJSON(ctx, m.Web, r, into)
	if err != nil {
		return r, nil, err
	}
	if fault, hint := whyRefused(reply, maxMirrorRedirects); fault != "" {
		return r, nil, diag.Uninstallable.ServerErrorf(hint, "the mirror at %s sends its lists %s", base.Host, fault)
	}
	return r, reply.URL, nil
}

func (m networkMirror) list(ctx context.Context, p lockfile.Address) (listed versionList, _ error) {
	var index versionIndex
	switch r, _, err := getFromMirror(ctx, m, indexName(p), "the versions of "+p.Short(m.Engine), &index); {
	case web.IsNotFound(err):
		base, err := url.Parse(m.location)
		return notFoundBelow(base, "the url of "+m.name(p)), err
	case err != nil:
		return listed, err
	case index.Versions == nil:
		return listed, r.Malformed()
	}
	for version := range index.Versions {
		listed.add(version)
	}
	return listed, nil
}

// archives is a mirror's list of a version's packages, with the way that it has come.
type archives struct {
	archiveIndex
	request web.Request
	at      *url.URL
}

// archives returns the mirror's list of a version's packages. As in init, a mirror that lacks the version is an error,
// which ends the search even if another method of provider_installation follows.
func (m networkMirror) archives(ctx context.Context, v Version) (a archives, err error) {
	a.request, a.at, err = getFromMirror(ctx, m, v.indexName(), "the packages of "+v.String(), &a.archiveIndex)
	if web.IsNotFound(err) {
		const add = "add that version to the mirror, as lockaudit mirror --packed does"
		return a, lackingMirrorError(m.name(v.Provider), v, add, cliconfig.NetworkMirror)
	}
	return a, err
}

func (m networkMirror) platforms(ctx context.Context, v Version, _ versionList) ([]platform.Platform, error) {
	listed, err := m.archives(ctx, v)
	return slices.Collect(maps.Keys(listed.Archives)), err
}

func (m networkMirror) describe(ctx context.Context, v Version, on platform.Platform) (*packageMeta, error) {
	listed, err := m.archives(ctx, v)
	archive, has := listed.Archives[on]
	if err != nil || !has {
		return nil, err
	}
	what := Package{v, on}.String()
	zip, ok := resolveHTTPURL(listed.at, archive.URL)
	switch {
	case !ok:
		return nil, listed.request.Malformed()
	case !archive.hasUsableHashes():
		return nil, diag.Uninstallable.Errorf("start each hash in the mirror's list with h1: or zh:",
			"%s lists hashes of %s in a form that init refuses", m.name(v.Provider), what)
	}
	siblings := map[platform.Platform]release.Package{}
	for other, archive := range listed.Archives {
		p := packageFromHashes(archive.Hashes)
		p.Route = mirrored
		siblings[other] = p
	}
	referrer := linkIn(listed.request, func(index archiveIndex) string { return index.Archives[on].URL })
	return &packageMeta{Package: siblings[on], request: m.zipRequest(zip, what, referrer), siblings: siblings}, nil
}

// hasUsableHashes reports whether init takes the list of hashes: each has a scheme, and it knows one, or there is none.
func (a listedArchive) hasUsableHashes() bool {
	hasNoScheme := func(h lockfile.Hash) bool { return strings.Index(string(h), ":") < 1 }
	known := packageFromHashes(a.Hashes)
	return !slices.ContainsFunc(a.Hashes, hasNoScheme) && (len(a.Hashes) == 0 || known.ZH != "" || known.Claimed != nil)
}
