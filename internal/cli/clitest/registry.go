package clitest

import (
	"io/fs"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// Platforms that tests name.
const (
	Linux   platform.Platform = "linux_amd64"
	Mac     platform.Platform = "darwin_arm64"
	Windows platform.Platform = "windows_amd64"

	// Elsewhere is one that the tests are not run on, and that a release lacks unless it lists it.
	Elsewhere platform.Platform = "solaris_amd64"
)

// Published has the versions of each provider that every site's registry starts with.
var Published = map[string][]string{
	"hashicorp/null":        {"3.1.0", "3.2.1", "4.0.0-beta1"},
	"hashicorp/random":      {"3.5.1", "3.6.0"},
	"hashicorp/tls":         {"4.1.0"},
	"hashicorp/google":      {"6.1.0"},
	"hashicorp/google-beta": {"6.1.0"},
	"acme/null":             {"1.0.0"},
}

// Widget is a provider that each test publishes in its own way.
var Widget = registrytest.Release{
	Provider:    "acme/widget",
	Version:     "1.0.0",
	Platforms:   []platform.Platform{platform.Host, Elsewhere},
	ListsHashes: true,
}

// Rebuilt gives a release's packages other bytes, and so other hashes.
var Rebuilt = registrytest.Build{Padding: 1}

// Registry is a test registry, and the home folder of a user whose set-up leads there.
type Registry struct {
	*registrytest.Server
	t       testing.TB
	pending map[string]func() // publishes a provider's offered versions, once
}

// StartRegistry starts a registry with some versions of each provider.
func StartRegistry(t testing.TB, providers map[string][]string) *Registry {
	r := &Registry{registrytest.Start(t), t, map[string]func(){}}
	for provider, versions := range providers {
		r.offer(provider, versions)
	}
	return r
}

// offer publishes versions of a provider when a client first asks for it. Publishing is slow, and most
// tests ask for one provider or none.
func (r *Registry) offer(provider string, versions []string) {
	publish := sync.OnceFunc(func() { r.Publish(provider, versions...) })
	r.pending[provider] = publish
	r.Inject("/"+provider+"/", func(well http.Handler) http.HandlerFunc {
		publish()
		return well.ServeHTTP
	})
}

// PublishRelease adds or replaces a release. It publishes the versions on offer first, which would otherwise replace
// this one later.
func (r *Registry) PublishRelease(release registrytest.Release) {
	if publish, offered := r.pending[release.Provider]; offered {
		publish()
	}
	r.Server.PublishRelease(release)
}

// Env is [registrytest.Server.Env], with a git user, and with this server's /releases as the list of Terraform's.
func (r *Registry) Env() []string {
	return append(r.Server.Env(),
		"LOCKAUDIT_TERRAFORM_RELEASES_URL="+r.URL+"/releases",
		"GIT_AUTHOR_NAME=Test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=Test", "GIT_COMMITTER_EMAIL=test@example.com",
		"GOCOVERDIR="+os.Getenv("GOCOVERDIR"), CollectSeldom,
		"GORACE=atexit_sleep_ms=0", // a binary with the race detector otherwise waits a second before it exits
	)
}

// Downloads counts the requests for packages, and forgets all requests.
func (r *Registry) Downloads() int {
	defer r.ForgetRequests()
	return len(r.Requests(`\.zip$`))
}

// WriteHome writes one of the user's own files. All are executable, for the sake of credentials helpers.
func (r *Registry) WriteHome(name, content string) {
	name = filepath.Join(r.Home(), name)
	WriteFile(r.t, name, content)
	Must(r.t, os.Chmod(name, 0o755))
}

// CacheFiles returns the paths of the files in the user's cache.
func (r *Registry) CacheFiles() (names []string) {
	collect := func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}
	if cache := filepath.Join(r.Home(), "cache"); Exists(cache) {
		Must(r.t, filepath.WalkDir(cache, collect))
	}
	return names
}

// ClosedAddress returns a loopback address that refuses every connection until the test ends. It is the near end of a
// connection that the test keeps open, so no server can take its port.
func ClosedAddress(t testing.TB) string {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	Must(t, err)
	t.Cleanup(func() { Must(t, listener.Close()) })
	connection, err := new(net.Dialer).DialContext(t.Context(), "tcp", listener.Addr().String())
	Must(t, err)
	t.Cleanup(func() { _ = connection.Close() }) // nothing was sent
	return connection.LocalAddr().String()
}
