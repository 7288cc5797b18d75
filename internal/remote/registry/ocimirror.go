package registry

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/opencontainers/go-digest"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/oci"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// ociMirror is an OCI registry that has a repository for each provider, and a tag for each version. A tag names an
// index, which has a manifest for each platform, whose one layer is the zip. Nothing in it is signed.
type ociMirror struct {
	*Client
	repository cliconfig.Repository
}

// The types by which OpenTofu knows those three.
const (
	providerArtifact = "application/vnd.opentofu.provider"
	packageArtifact  = "application/vnd.opentofu.provider-target"
	zipLayer         = "archive/zip"
)

func (m ociMirror) name(lockfile.Address) string { return "the OCI mirror at " + m.repository.Host }

func (m ociMirror) open() *oci.Repository {
	return m.repositories.Get(m.repository, func() *oci.Repository {
		return oci.Open(m.Web, m.repository, m.config)
	})
}

func (m ociMirror) list(ctx context.Context, p lockfile.Address) (versionList, error) {
	tags, err := m.open().Tags(ctx, "the versions of "+p.Short(m.Engine))
	var listed versionList
	for _, tag := range tags {
		listed.add(strings.ReplaceAll(tag, "_", "+")) // a tag cannot hold a plus sign
	}
	return listed, err
}

func (m ociMirror) platforms(ctx context.Context, v Version, _ versionList) ([]platform.Platform, error) {
	manifests, err := m.manifests(ctx, v)
	return slices.Collect(maps.Keys(manifests)), err
}

// manifests returns what a version's index lists for each platform. More than one is a fault.
func (m ociMirror) manifests(ctx context.Context, v Version) (map[platform.Platform][]ocispec.Descriptor, error) {
	tag := strings.ReplaceAll(v.Number.String(), "+", "_")
	index, found, err := m.open().Index(ctx, tag, "the packages of "+v.String())
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, lackingMirrorError(m.name(v.Provider), v, "push that version to the mirror", cliconfig.OCIMirror)
	case index.MediaType != ocispec.MediaTypeImageIndex || index.ArtifactType != providerArtifact:
		return nil, m.layoutError(v, "its tag names no index of the artifact type "+providerArtifact)
	}
	manifests := map[platform.Platform][]ocispec.Descriptor{}
	for _, d := range index.Manifests {
		switch {
		case d.ArtifactType != packageArtifact:
		case d.MediaType != ocispec.MediaTypeImageManifest || d.Platform == nil:
			return nil, m.layoutError(v, "its index lists a package that is no image manifest with a platform")
		case d.Platform.OSVersion == "":
			on := platform.Platform(d.Platform.OS + "_" + d.Platform.Architecture)
			manifests[on] = append(manifests[on], d)
		}
	}
	if len(manifests) == 0 {
		return nil, m.layoutError(v, "its index lists no manifest of the artifact type "+packageArtifact)
	}
	return manifests, nil
}

func (m ociMirror) describe(ctx context.Context, v Version, on platform.Platform) (*packageMeta, error) {
	manifests, err := m.manifests(ctx, v)
	switch {
	case err != nil || len(manifests[on]) == 0:
		return nil, err
	case len(manifests[on]) > 1:
		return nil, m.layoutError(v, "its index lists more than one package for "+string(on))
	}
	what := Package{v, on}.String()
	manifest, err := m.open().Manifest(ctx, manifests[on][0], what)
	if err != nil {
		return nil, blameDeletion(err, m, v, "manifest for "+string(on))
	}
	zips := slices.DeleteFunc(manifest.Layers, func(d ocispec.Descriptor) bool { return d.MediaType != zipLayer })
	switch {
	case manifest.MediaType != ocispec.MediaTypeImageManifest || manifest.ArtifactType != packageArtifact:
		return nil, m.layoutError(v, "its manifest for "+string(on)+" lacks the artifact type "+packageArtifact)
	case len(zips) != 1 || zips[0].Digest.Validate() != nil || zips[0].Digest.Algorithm() != digest.SHA256:
		return nil, m.layoutError(v, "its manifest for "+string(on)+" has no single "+zipLayer+" layer with a SHA-256")
	}
	zh := lockfile.Hash("zh:" + zips[0].Digest.Encoded())
	return &packageMeta{
		Package: release.Package{ZH: zh, Route: release.Route{Mirrored: true, NeedsZH: true}},
		request: m.open().Blob(zips[0], what),
		size:    zips[0].Size,
	}, nil
}

// layoutError is the error for a version that was not pushed in the form that OpenTofu takes.
func (m ociMirror) layoutError(v Version, fault string) error {
	return diag.Uninstallable.Errorf("push it again, in the layout that OpenTofu documents for an oci_mirror",
		"init cannot install %s from %s: %s", v, m.name(v.Provider), fault)
}
