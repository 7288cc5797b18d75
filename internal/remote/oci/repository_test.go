package oci

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

// start starts a registry with three tags of oci/acme/widget, and returns the way to open a repository in a new run.
func start(t *testing.T) (*registrytest.Server, func(name string) *Repository) {
	server := registrytest.Start(t)
	server.Setenv("TF_REGISTRY_DISCOVERY_RETRY=1")
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0"} {
		server.PushRelease(registrytest.Release{Provider: "acme/widget", Version: version})
	}
	return server, func(name string) *Repository {
		config, err := cliconfig.Load(lockfile.OpenTofu)
		if err != nil {
			t.Fatal(err)
		}
		client := web.NewClient(nil)
		t.Cleanup(client.Close)
		return Open(client, cliconfig.Repository{Host: server.SecureHost(), Name: "oci/acme/" + name}, config)
	}
}

func TestTags(t *testing.T) {
	server, open := start(t)
	if tags, err := open("widget").Tags(t.Context(), "tags"); !slices.Equal(tags, []string{"1.0.0", "1.1.0", "2.0.0"}) {
		t.Errorf("the pages gave %v, %v", tags, err)
	}
	for want, fault := range map[string]registrytest.Fault{
		"<nil>":                   registrytest.Reply(404, `{"errors": [{"code": "NAME_UNKNOWN"}]}`),
		"answered HTTP 404":       registrytest.Reply(404, `{"errors": [{"code": "NOT_FOUND"}]}`),
		"wants credentials":       registrytest.Reply(401, "", "Www-Authenticate", `Basic realm="test"`),
		"is failing":              registrytest.Reply(503, "", "Retry-After", "0"),
		"else than the JSON for":  registrytest.Reply(200, "{"),
		"something else than the": registrytest.Reply(200, `{"tags": []}`, "Link", `<?last=a>; rel="next"`),
	} {
		mend := server.Inject("tags/list", fault)
		tags, err := open("widget").Tags(t.Context(), "tags")
		if tags != nil || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, %v, want %s", tags, err, want)
		}
		mend()
	}
}

func TestAManifestMustHaveItsDigest(t *testing.T) {
	server, open := start(t)
	r := open("widget")
	index, found, err := r.Index(t.Context(), "1.0.0", "packages")
	if !found || err != nil {
		t.Fatal(found, err)
	}
	if _, found, err := r.Index(t.Context(), "3.0.0", "packages"); found || err != nil {
		t.Errorf("a missing tag gave %t, %v", found, err)
	}
	listed := index.Manifests[0]
	server.Inject("manifests/sha256", registrytest.Reply(200, "{}"+strings.Repeat(" ", int(listed.Size)-2)))
	if _, err := r.Manifest(t.Context(), listed, "a package"); err == nil {
		t.Error("another document passed for the manifest")
	}
}

func TestALoginGoesToTheTokenServiceAndFollowsNoRedirect(t *testing.T) {
	server, open := start(t)
	server.Configure(fmt.Sprintf("oci_credentials %q {\nusername = \"a\"\npassword = \"b\"\n}", server.SecureHost()))
	server.Inject("^/token", func(http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if user, password, _ := r.BasicAuth(); user+password == "ab" {
				_, _ = io.WriteString(w, `{"token": "hush"}`)
			}
		}
	})
	server.Inject("/blobs/", registrytest.Reply(307, "", "Location", server.Serve("/storage", []byte("layer"))))
	server.Inject("^/v2/", func(healthy http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Authorization") == "Bearer hush" {
				healthy.ServeHTTP(w, r)
				return
			}
			w.Header().Set("Www-Authenticate", fmt.Sprintf(`Bearer realm="%s/token"`, server.SecureURL))
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
	r := open("widget")
	index, _, err := r.Index(t.Context(), "1.0.0", "packages")
	if err != nil {
		t.Fatal(err)
	}
	manifest, err := r.Manifest(t.Context(), index.Manifests[0], "a package")
	if err != nil {
		t.Fatal(err)
	}
	_, err = r.web.Get(t.Context(), r.Blob(manifest.Layers[0], "a package"))
	tokens, stored := server.Requests("^/token"), server.Requests("^/storage")
	if err != nil || len(tokens) != 1 || len(stored) != 1 || stored[0].Authorization != "" {
		t.Errorf("got %v, after %v and %v", err, tokens, stored)
	}
}
