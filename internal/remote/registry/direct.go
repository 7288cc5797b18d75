package registry

import (
	"context"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// direct is the registry that a provider's address names.
type direct struct{ *Client }

func (direct) name(provider lockfile.Address) string { return provider.Host }

func (d direct) list(ctx context.Context, p lockfile.Address) (listing, error) {
	r, err := d.request(ctx, p.Host, providerService, "the versions of "+p.Short(d.Engine), p.Namespace, p.Type,
		"versions")
	if err != nil {
		return nil, err
	}
	var answer struct {
		Versions []struct {
			Version   string
			Platforms []struct{ OS, Arch string }
		}
		ID string
	}
	switch _, err := web.GetJSON(ctx, d.Web, r, &answer); {
	case web.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, err
	case answer.Versions == nil && answer.ID == "":
		return nil, r.Malformed()
	}
	listed := listing{}
	for _, v := range answer.Versions {
		listed.add(v.Version)
		for _, on := range v.Platforms {
			listed.add(v.Version, platform.Platform(on.OS+"_"+on.Arch))
		}
	}
	return listed, nil
}

func (direct) platforms(_ context.Context, v Version, listed listing) ([]platform.Platform, error) {
	return listed[v.Number], nil
}

type description struct {
	OS, Arch, Filename, Shasum string
	Protocols                  []string

	DownloadURL  string `json:"download_url"`
	SumsURL      string `json:"shasums_url"`
	SignatureURL string `json:"shasums_signature_url"`
	SigningKeys  struct {
		Keys []signingKey `json:"gpg_public_keys"`
	} `json:"signing_keys"`

	Packages map[platform.Platform]struct { // OpenTofu's registry only
		Hashes []lockfile.Hash
		Size   int64 `json:"package_size"`
	}
}

func (d direct) offer(ctx context.Context, v Version, on platform.Platform) (*offer, error) {
	system, arch, _ := strings.Cut(string(on), "_")
	what := v.String() + " for " + string(on)
	r, err := d.request(ctx, v.Provider.Host, providerService, what, v.Provider.Namespace, v.Provider.Type,
		v.Number.String(), "download", system, arch)
	if err != nil {
		return nil, err
	}
	var answer description
	at, err := web.GetJSON(ctx, d.Web, r, &answer)
	if web.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	zip, ok := link(at, answer.DownloadURL)
	if !ok || answer.OS != system || answer.Arch != arch {
		return nil, r.Malformed()
	}
	if err := d.checkProtocols(v, answer.Protocols); err != nil {
		return nil, err
	}
	sums, err := d.signedSums(ctx, v, answer, at)
	if err != nil {
		return nil, err
	}
	zh := lockfile.Hash("zh:" + strings.ToLower(answer.Shasum))
	if sums[answer.Filename] != zh {
		return nil, distrust("%s describes a package of %s that its signed SHA256SUMS does not list",
			v.Provider.Host, v)
	}
	o := &offer{request: d.zipRequest(zip, what), size: answer.Packages[on].Size, siblings: answer.packages(sums)}
	o.Package = release.Package{ZH: zh, Claimed: o.siblings[on].Claimed}
	for _, h := range sums {
		o.signed = append(o.signed, h)
	}
	slices.Sort(o.signed)
	if d.takesUnsigned(v.Provider) {
		o.listed = listedHashes(o.siblings)
	}
	return o, nil
}

func listedHashes(packages map[platform.Platform]release.Package) map[platform.Platform][]lockfile.Hash {
	listed := map[platform.Platform][]lockfile.Hash{}
	for on, p := range packages {
		if len(p.Claimed) > 0 {
			listed[on] = append(slices.Clone(p.Claimed), p.ZH)
		}
	}
	return listed
}

// packages returns a package for each zip in the signed SHA256SUMS.
// The registry's list of hashes is unsigned, so an h1 in it is taken only if the zh beside it is the signed one.
func (d description) packages(sums checksums) map[platform.Platform]release.Package {
	packages := map[platform.Platform]release.Package{}
	for name, zh := range sums {
		if _, on, ok := cutZipName(name); ok {
			packages[on] = described(d.Packages[on].Hashes)
			if packages[on].ZH != zh {
				packages[on] = release.Package{ZH: zh}
			}
		}
	}
	return packages
}

// zipRequest makes the request for a provider's zip, which carries no token. Terraform uses .netrc for it, and OpenTofu
// does not.
func (c *Client) zipRequest(u *url.URL, what string) web.Request {
	r := web.Request{URL: u, What: what}
	if c.Engine == lockfile.Terraform {
		return r.WithNetrc()
	}
	return r
}
