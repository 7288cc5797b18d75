package registry

import (
	"context"
	"maps"
	"net/url"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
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

// request makes the request for one of the mirror's JSON documents.
func (m networkMirror) request(ctx context.Context, document, what string) (web.Request, error) {
	base, err := url.Parse(m.location)
	if err != nil || base.Scheme != "https" {
		return web.Request{}, diag.Unanswered.Errorf("correct it in the CLI config file",
			"the url of a network_mirror is not an https URL")
	}
	// As in Terraform and OpenTofu, a base URL that does not end in a slash loses its last segment.
	u := base.ResolveReference(&url.URL{Path: "./" + document})
	return m.authorizedRequest(ctx, base.Host, u, what)
}

func (m networkMirror) list(ctx context.Context, p lockfile.Address) (versionList, error) {
	r, err := m.request(ctx, indexName(p), "the versions of "+p.Short(m.Engine))
	if err != nil {
		return nil, err
	}
	var index versionIndex
	switch _, err := web.GetJSON(ctx, m.Web, r, &index); {
	case web.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case index.Versions == nil:
		return nil, r.Malformed()
	}
	listed := versionList{}
	for version := range index.Versions {
		listed.add(version)
	}
	return listed, nil
}

func (m networkMirror) platforms(ctx context.Context, v Version, _ versionList) ([]platform.Platform, error) {
	metas, err := m.archives(ctx, v)
	return slices.Collect(maps.Keys(metas)), err
}

func (m networkMirror) describe(ctx context.Context, v Version, on platform.Platform) (*packageMeta, error) {
	metas, err := m.archives(ctx, v)
	return metas[on], err
}

// archives returns the metadata of each package that the mirror has of a version.
func (m networkMirror) archives(ctx context.Context, v Version) (map[platform.Platform]*packageMeta, error) {
	r, err := m.request(ctx, v.indexName(), "the packages of "+v.String())
	if err != nil {
		return nil, err
	}
	var answer archiveIndex
	at, err := web.GetJSON(ctx, m.Web, r, &answer)
	if web.IsNotFound(err) {
		return nil, diag.Uninstallable.Errorf(
			"add that version to the mirror, as lockaudit mirror --packed does, "+
				"or exclude the provider from its network_mirror block",
			"%s does not have %s, and init looks no further", m.name(v.Provider), v)
	} else if err != nil {
		return nil, err
	}
	metas := map[platform.Platform]*packageMeta{}
	siblings := map[platform.Platform]release.Package{}
	for on, archive := range answer.Archives {
		zip, ok := resolveHTTPURL(at, archive.URL)
		if !ok {
			return nil, r.Malformed()
		}
		p := packageFromHashes(archive.Hashes)
		p.Mirrored = true
		siblings[on] = p
		request := m.zipRequest(zip, Package{v, on}.String())
		metas[on] = &packageMeta{Package: p, request: request, siblings: siblings}
	}
	return metas, nil
}
