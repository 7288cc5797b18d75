package registrytest

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Release is one version of a provider.
type Release struct {
	Provider  string // NAMESPACE/TYPE, on every host
	Version   string
	Platforms []platform.Platform // if nil, the common platforms and this machine's
	Protocols []string            // if nil, 5.0
	Build

	ListsHashes bool // the description of one package has the hashes of all, as in OpenTofu's registry
	Unsigned    bool // the registry lists no key
	Flaw        Flaw
}

// Package returns the release's package for a platform.
func (r Release) Package(on platform.Platform) Package {
	return Package{Provider: r.Provider, Version: r.Version, Platform: on, Build: r.Build}
}

// Signed returns the hashes in the release's SHA256SUMS, in order: a zh for each package, and that of the manifest.
func (r Release) Signed() []lockfile.Hash {
	hashes := []lockfile.Hash{lockfile.Hash(fmt.Sprintf("zh:%x", manifestSum))}
	for _, on := range r.platforms() {
		hashes = append(hashes, r.Package(on).ZH())
	}
	slices.Sort(hashes)
	return hashes
}

// As in real releases, the manifest is the same for unrelated providers, and init records its hash.
var manifestSum = sha256.Sum256([]byte("{}"))

func (r Release) platforms() []platform.Platform {
	if r.Platforms == nil {
		return platform.CommonFirst(append(platform.Common(), platform.Host))
	}
	return r.Platforms
}

func (r Release) folder() string { return path.Join("/files", r.Provider, r.Version) }

// release is a published Release with its hashes, which are slow to compute for large packages.
type release struct {
	Release
	packages map[platform.Platform]summary
}

// summary is what the registry and the mirror list of one zip. h1 is the hash of its entries.
type summary struct {
	zh, h1 lockfile.Hash
	size   int
}

// Publish adds versions of a provider, for the common platforms and this machine's.
func (s *Server) Publish(provider string, versions ...string) {
	for _, version := range versions {
		s.PublishRelease(Release{Provider: provider, Version: version})
	}
}

// PublishRelease adds a release to the registry and the mirror, or replaces it.
func (s *Server) PublishRelease(r Release) {
	r.Platforms = r.platforms()
	if r.Protocols == nil {
		r.Protocols = []string{"5.0"}
	}
	published := &release{r, map[platform.Platform]summary{}}
	var sums []byte
	for _, on := range r.Platforms {
		p := r.Package(on)
		zip := p.Zip()
		s.Serve(r.folder()+"/"+p.FileName(), zip)
		published.packages[on] = summary{p.ZH(), p.PackedH1(), len(zip)}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(zip), p.FileName())
	}
	manifest := fmt.Sprintf("terraform-provider-%s_%s_manifest.json", path.Base(r.Provider), r.Version)
	sums = fmt.Appendf(sums, "%x  %s\n", manifestSum, manifest)
	s.Serve(r.folder()+"/SHA256SUMS", sums)
	s.Serve(r.folder()+"/SHA256SUMS.sig", r.Flaw.sign(sums))
	s.site.putRelease(published)
}

func (s *site) putRelease(r *release) {
	s.mu.Lock()
	defer s.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(s.providers[r.Provider]), func(old *release) bool {
		return old.Version == r.Version
	})
	s.providers[r.Provider] = append(others, r)
}

func (s *site) routeProviders() {
	route := func(pattern string, answer func(*http.Request, []*release) object) {
		s.routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			s.mu.Lock()
			releases := s.providers[r.PathValue("namespace")+"/"+r.PathValue("type")]
			s.mu.Unlock()
			if document := answer(r, releases); len(releases) > 0 && document != nil {
				writeJSON(w, document)
			} else {
				http.NotFound(w, r)
			}
		})
	}
	route("/v1/providers/{namespace}/{type}/versions", providerVersions)
	route("/v1/providers/{namespace}/{type}/{version}/download/{os}/{arch}", packageDescription)
	route("/mirror/{host}/{namespace}/{type}/index.json", mirrorIndex)
	route("/mirror/{host}/{namespace}/{type}/{document}", mirrorArchives)
}

func find(releases []*release, version string) *release {
	if i := slices.IndexFunc(releases, func(r *release) bool { return r.Version == version }); i >= 0 {
		return releases[i]
	}
	return nil
}

func providerVersions(_ *http.Request, releases []*release) object {
	var versions []object
	for _, r := range releases {
		var platforms []object
		for _, on := range r.Platforms {
			system, arch, _ := strings.Cut(string(on), "_")
			platforms = append(platforms, object{"os": system, "arch": arch})
		}
		versions = append(versions, object{"version": r.Version, "protocols": r.Protocols, "platforms": platforms})
	}
	return object{"versions": versions}
}

func packageDescription(asked *http.Request, releases []*release) object {
	system, arch := asked.PathValue("os"), asked.PathValue("arch")
	r, on := find(releases, asked.PathValue("version")), platform.Platform(system+"_"+arch)
	if r == nil || !slices.Contains(r.Platforms, on) {
		return nil
	}
	name := r.Package(on).FileName()
	description := object{
		"protocols":             r.Protocols,
		"os":                    system,
		"arch":                  arch,
		"filename":              name,
		"shasum":                strings.TrimPrefix(string(r.packages[on].zh), "zh:"),
		"download_url":          r.folder() + "/" + name,
		"shasums_url":           r.folder() + "/SHA256SUMS",
		"shasums_signature_url": r.folder() + "/SHA256SUMS.sig",
	}
	if !r.Unsigned {
		description["signing_keys"] = object{"gpg_public_keys": r.Flaw.publicKeys()}
	}
	if r.ListsHashes {
		packages := object{}
		for on, p := range r.packages {
			packages[string(on)] = object{"hashes": []lockfile.Hash{p.zh, p.h1}, "package_size": p.size}
		}
		description["packages"] = packages
	}
	return description
}

func mirrorIndex(_ *http.Request, releases []*release) object {
	versions := object{}
	for _, r := range releases {
		versions[r.Version] = object{}
	}
	return object{"versions": versions}
}

// mirrorArchives lists what "terraform providers mirror" writes: the h1 of each zip's entries, and no zh.
func mirrorArchives(asked *http.Request, releases []*release) object {
	r := find(releases, strings.TrimSuffix(asked.PathValue("document"), ".json"))
	if r == nil {
		return nil
	}
	archives := object{}
	for on, p := range r.packages {
		archives[string(on)] = object{
			"url": r.folder() + "/" + r.Package(on).FileName(), "hashes": []lockfile.Hash{p.h1},
		}
	}
	return object{"archives": archives}
}
