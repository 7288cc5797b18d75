package registrytest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/opencontainers/go-digest"
	"github.com/opencontainers/image-spec/specs-go"
	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
)

// blob is a layer or a manifest in the OCI registry.
type blob struct {
	mediaType string
	content   []byte
}

// OCIMirror returns a provider_installation block for the repositories at a host, followed by some further methods.
func OCIMirror(host, more string) string {
	const block = `provider_installation {
  oci_mirror {
    repository_template = "%s/oci/${namespace}/${type}"
    include             = ["registry.opentofu.org/*/*"]
  }
  %s
}
`
	return fmt.Sprintf(block, host, more)
}

// PushRelease puts a release into the OCI registry as OpenTofu wants it, unless some edits of its index spoil that.
func (s *Server) PushRelease(r Release, edits ...func(*ocispec.Index)) {
	index := ocispec.Index{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageIndex,
		ArtifactType: "application/vnd.opentofu.provider",
	}
	for _, on := range r.platforms() {
		system, arch, _ := strings.Cut(string(on), "_")
		manifest := s.site.putImage("application/vnd.opentofu.provider-target", r.Package(on).Zip())
		manifest.Platform = &ocispec.Platform{OS: system, Architecture: arch}
		index.Manifests = append(index.Manifests, manifest)
	}
	for _, edit := range edits {
		edit(&index)
	}
	tag := strings.ReplaceAll(r.Version, "+", "_")
	s.site.tag(r.Provider, tag, putDocument(s.site, ocispec.MediaTypeImageIndex, index))
}

// PushModule puts a module into the repository oci/NAMESPACE/NAME, and returns the digest that its tag now names.
func (s *Server) PushModule(name, tag string, files map[string]string) string {
	manifest := s.site.putImage("application/vnd.opentofu.modulepkg", Zip(files))
	s.site.tag(name, tag, manifest)
	return manifest.Digest.String()
}

func (s *site) putImage(artifactType string, zip []byte) ocispec.Descriptor {
	described := putDocument(s, ocispec.MediaTypeImageManifest, ocispec.Manifest{
		Versioned: specs.Versioned{SchemaVersion: 2}, MediaType: ocispec.MediaTypeImageManifest,
		ArtifactType: artifactType,
		Config:       s.putBlob(ocispec.MediaTypeEmptyJSON, []byte("{}")),
		Layers:       []ocispec.Descriptor{s.putBlob("archive/zip", zip)},
	})
	described.ArtifactType = artifactType
	return described
}

func putDocument[T ocispec.Index | ocispec.Manifest](s *site, mediaType string, document T) ocispec.Descriptor {
	content, err := json.Marshal(document)
	check(err)
	return s.putBlob(mediaType, content)
}

func (s *site) putBlob(mediaType string, content []byte) ocispec.Descriptor {
	s.mu.Lock()
	defer s.mu.Unlock()
	described := ocispec.Descriptor{MediaType: mediaType, Digest: digest.FromBytes(content), Size: int64(len(content))}
	s.blobs[described.Digest] = blob{mediaType, content}
	return described
}

func (s *site) tag(name, tag string, described ocispec.Descriptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tags[name] == nil {
		s.tags[name] = map[string]digest.Digest{}
	}
	s.tags[name][tag] = described.Digest
}

func (s *site) routeOCI() {
	s.routes.HandleFunc("/v2/{$}", func(http.ResponseWriter, *http.Request) {})
	s.routes.HandleFunc("/v2/oci/{namespace}/{name}/{kind}/{reference}", func(w http.ResponseWriter, r *http.Request) {
		reference := r.PathValue("reference")
		s.mu.Lock()
		tags := maps.Clone(s.tags[r.PathValue("namespace")+"/"+r.PathValue("name")])
		id := cmp.Or(tags[reference], digest.Digest(reference))
		found, has := s.blobs[id]
		s.mu.Unlock()
		switch {
		case tags == nil:
			http.Error(w, `{"errors": [{"code": "NAME_UNKNOWN"}]}`, http.StatusNotFound)
		case r.PathValue("kind") == "tags":
			serveTags(w, r, slices.Sorted(maps.Keys(tags)))
		case !has:
			http.Error(w, `{"errors": [{"code": "MANIFEST_UNKNOWN"}]}`, http.StatusNotFound)
		default:
			w.Header().Set("Content-Type", found.mediaType)
			w.Header().Set("Content-Length", strconv.Itoa(len(found.content)))
			w.Header().Set("Docker-Content-Digest", id.String())
			_, _ = w.Write(found.content) // a client may hang up
		}
	})
}

// serveTags lists one tag on each page.
func serveTags(w http.ResponseWriter, r *http.Request, tags []string) {
	tags = tags[slices.Index(tags, r.URL.Query().Get("last"))+1:]
	if len(tags) > 1 {
		w.Header().Set("Link", fmt.Sprintf(`<%s?last=%s>; rel="next"`, r.URL.Path, tags[0]))
	}
	writeJSON(w, object{"tags": tags[:1]})
}
