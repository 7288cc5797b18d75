package registry

import (
	"context"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// direct is the registry that a provider's address names.
type direct struct{ *Client }

func (direct) name(provider lockfile.Address) string { return provider.Host }

// versionsDocument is a registry's answer about a provider, from .../versions.
type versionsDocument struct {
	Versions []struct {
		Version   string
		Protocols []string // unused, but the engines refuse another form
		Platforms optional[[]struct{ OS, Arch string }]
	}
	Warnings []string
	ID       optional[string]
}

func (d direct) list(ctx context.Context, p lockfile.Address) (listed versionList, _ error) {
	what := "the versions of " + p.Short(d.Engine)
	r, err := d.serviceRequest(ctx, p.Host, providerService, what, p.Namespace, p.Type, "versions")
	if err != nil {
		return listed, err
	}
	var answer versionsDocument
	switch _, err := web.GetJSON(ctx, d.Web, r, &answer); {
	case web.IsNotFound(err):
		host, base, err := d.discover(ctx, p.Host, providerService)
		return notFoundBelow(base, "the "+providerService.id+" address of "+host), err
	case err != nil:
		return listed, err
	case answer.Versions == nil && answer.Warnings == nil && answer.ID.value == "":
		return listed, r.Malformed()
	}
	for _, v := range answer.Versions {
		var platforms []platform.Platform
		for _, on := range v.Platforms.value {
			platforms = append(platforms, platform.Platform(on.OS+"_"+on.Arch))
		}
		if !listed.add(v.Version, platforms...) && !d.Has(feature.InvalidVersionsSkipped) {
			return versionList{}, diag.Uninstallable.Errorf(
				"ask whoever runs that registry to list only versions of the form 1.2.3",
				"%s lists %.40q among %s, and for that this release of %s refuses them all",
				p.Host, v.Version, what, d.Engine.Title())
		}
	}
	for _, warning := range answer.Warnings {
		if line := notice(warning); line != "" {
			listed.warnings = append(listed.warnings, line)
		}
	}
	return listed, nil
}

func (direct) platforms(_ context.Context, v Version, listed versionList) ([]platform.Platform, error) {
	return listed.platforms[v.Number], nil
}

// downloadDocument is a registry's answer about one package, from .../VERSION/download/OS/ARCH.
type downloadDocument struct {
	OS, Arch, Filename, Shasum string
	Protocols                  []string

	DownloadURL  string `json:"download_url"`
	SumsURL      string `json:"shasums_url"`
	SignatureURL string `json:"shasums_signature_url"`
	SigningKeys  struct {
		Keys []signingKey `json:"gpg_public_keys"`
	} `json:"signing_keys"`

	Packages optional[map[platform.Platform]listedPackage] // OpenTofu's registry only
}

type listedPackage struct {
	Hashes []lockfile.Hash
	Size   int64 `json:"package_size"`
}

// The links in a [downloadDocument].
func (d downloadDocument) zipLink() string       { return d.DownloadURL }
func (d downloadDocument) sumsLink() string      { return d.SumsURL }
func (d downloadDocument) signatureLink() string { return d.SignatureURL }

// describe asks the registry about a package, and checks the answer against the signed SHA256SUMS.
func (d direct) describe(ctx context.Context, v Version, on platform.Platform) (*packageMeta, error) {
	system, arch, _ := strings.Cut(string(on), "_")
	what := Package{v, on}.String()
	r, err := d.serviceRequest(ctx, v.Provider.Host, providerService, what,
		v.Provider.Namespace, v.Provider.Type, v.Number.String(), "download", system, arch)
	if err != nil {
		return nil, err
	}
	var answer downloadDocument
	reply, err := web.GetJSON(ctx, d.Web, r, &answer)
	if web.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	zip, ok := resolveHTTPURL(reply.URL, answer.DownloadURL)
	if !ok || answer.OS != system || answer.Arch != arch {
		return nil, r.Malformed()
	}
	if err := d.checkProtocols(v, answer.Protocols); err != nil {
		return nil, err
	}
	sums, err := d.signedSums(ctx, v, answer, r, reply.URL)
	if err != nil {
		return nil, err
	}
	zh := lockfile.Hash("zh:" + strings.ToLower(answer.Shasum))
	if sums[answer.Filename] != zh {
		return nil, untrustedError("%s describes a package of %s that its signed SHA256SUMS does not list",
			v.Provider.Host, v)
	}
	siblings := answer.packages(sums)
	meta := &packageMeta{
		Package:  release.Package{ZH: zh, Claimed: siblings[on].Claimed},
		request:  d.zipRequest(zip, what, linkIn(r, downloadDocument.zipLink)),
		size:     answer.Packages.value[on].Size,
		signed:   slices.Sorted(maps.Values(sums)),
		siblings: siblings,
	}
	if d.acceptsUnsigned(v.Provider) {
		meta.listed = listedHashes(meta.siblings)
	}
	return meta, nil
}

// listedHashes returns the h1 and zh of each package for which the registry lists an h1.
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
func (d downloadDocument) packages(sums checksums) map[platform.Platform]release.Package {
	packages := map[platform.Platform]release.Package{}
	for name, zh := range sums {
		if _, on, ok := cutZipName(name); ok {
			packages[on] = packageFromHashes(d.Packages.value[on].Hashes)
			if packages[on].ZH != zh {
				packages[on] = release.Package{ZH: zh}
			}
		}
	}
	return packages
}

// zipRequest makes the request for a provider's zip. It carries no token, and only Terraform uses .netrc for it.
func (c *Client) zipRequest(u *url.URL, what string, referrer *web.Referrer) web.Request {
	r := web.Request{URL: u, What: what, Referrer: referrer}
	if c.Has(feature.NetrcForProviders) {
		return r.WithNetrc()
	}
	return r
}
