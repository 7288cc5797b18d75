package registry

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

const linux, mac platform.Platform = "linux_amd64", "darwin_arm64"

// catalogOf returns the catalog of acme/tool at a host, for which the server stands in.
func catalogOf(t *testing.T, server *registrytest.Server, by Program, host string) *Catalog {
	t.Helper()
	config := filepath.Join(t.TempDir(), "cli.tfrc")
	settings := fmt.Sprintf("host %q { services = { \"providers.v1\" = %q } }\nprovider_installation { direct {} }\n",
		host, server.URL+"/v1/providers/")
	if err := os.WriteFile(config, []byte(settings), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TF_CLI_CONFIG_FILE", config)
	session := &Session{Web: web.NewClient(nil)}
	t.Cleanup(session.Web.Close)
	client, err := session.ClientFor(by)
	if err != nil {
		t.Fatal(err)
	}
	provider := lockfile.Address{Host: host, Namespace: "acme", Type: "tool"}
	catalog, err := client.Catalog(t.Context(), t.TempDir(), provider)
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestWhatInitRecordsIsKnownWithNoDownload(t *testing.T) {
	server := registrytest.Start(t)
	published := registrytest.Release{
		Provider: "acme/tool", Version: "1.0.0", Platforms: []platform.Platform{linux, mac}, ListsHashes: true,
	}
	server.PublishRelease(published)
	everything := append(published.Signed(), published.Package(linux).H1(), published.Package(mac).H1())
	slices.Sort(everything)

	for _, test := range []struct {
		engine         lockfile.Engine
		host, enforced string
		want           []lockfile.Hash
	}{
		{lockfile.OpenTofu, lockfile.OpenTofu.Host(), "", everything},
		{lockfile.OpenTofu, lockfile.OpenTofu.Host(), "true", published.Signed()},
		{lockfile.OpenTofu, "registry.example.com", "", published.Signed()},
		{lockfile.Terraform, lockfile.OpenTofu.Host(), "", published.Signed()},
	} {
		t.Setenv("OPENTOFU_ENFORCE_GPG_VALIDATION", test.enforced)
		catalog := catalogOf(t, server, Program{Engine: test.engine}, test.host)
		q, err := catalog.LookUpRelease(t.Context(), constraint.Version{Major: 1}, []platform.Platform{linux})
		if err != nil {
			t.Fatal(err)
		}
		if got := q.Recorded(linux, true); !slices.Equal(got, test.want) {
			t.Errorf("%s at %s records %v, want %v", test.engine, test.host, got, test.want)
		}
		if got := q.Recorded(linux, false); !slices.Equal(got, published.Signed()) {
			t.Errorf("%s at %s, reading no list, records %v", test.engine, test.host, got)
		}
	}
	if zips := server.Requests(`\.zip$`); len(zips) > 0 {
		t.Errorf("downloaded %v", zips)
	}
}

func TestVersionsForSomePlatforms(t *testing.T) {
	server := registrytest.Start(t)
	for version, platforms := range map[string][]platform.Platform{
		"1.0.0": {linux, mac}, "1.1.0": {linux, mac}, "2.0.0": {linux},
	} {
		server.PublishRelease(registrytest.Release{Provider: "acme/tool", Version: version, Platforms: platforms})
	}
	catalog := catalogOf(t, server, Program{Engine: lockfile.Terraform}, lockfile.Terraform.Host())
	got, err := catalog.VersionsFor(t.Context(), []platform.Platform{mac, linux})
	if err != nil || fmt.Sprint(got) != "[1.0.0 1.1.0]" {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestPackagesAreFetchedSideBySideAndOneForEachHash(t *testing.T) {
	platforms := []platform.Platform{linux, mac, "windows_amd64"}
	for hashed := 1; hashed <= len(platforms); hashed++ {
		server := registrytest.Start(t)
		published := registrytest.Release{Provider: "acme/tool", Version: "1.0.0", Platforms: platforms}
		server.PublishRelease(published)
		entry := &lockfile.Entry{Hashes: published.Signed()}
		for _, on := range platform.CommonFirst(platforms)[:hashed] {
			entry.Hashes = append(entry.Hashes, published.Package(on).H1())
		}
		server.Inject(`\.zip$`, registrytest.Together(hashed))

		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		catalog := catalogOf(t, server, Program{Engine: lockfile.Terraform}, "registry.example.com")
		q, err := catalog.LookUpRelease(ctx, constraint.Version{Major: 1}, platforms)
		if err == nil {
			err = q.HashForCoverage(ctx, entry, platforms, "")
		}
		cancel()
		if zips := server.Requests(`\.zip$`); err != nil || len(zips) != hashed {
			t.Errorf("with %d h1 hashes: %v, after %v", hashed, err, zips)
		}
	}
}

func TestOnlyThePackagesUpToTheLastMatchAreHashed(t *testing.T) {
	server := registrytest.Start(t)
	published := registrytest.Release{Provider: "acme/tool", Version: "1.0.0"}
	server.PublishRelease(published)
	catalog := catalogOf(t, server, Program{Engine: lockfile.Terraform}, "registry.example.com")
	q, err := catalog.LookUpRelease(t.Context(), constraint.Version{Major: 1}, []platform.Platform{linux})
	if err != nil {
		t.Fatal(err)
	}
	hashes := append(published.Signed(), published.Package(mac).H1())
	if err := q.HashUntilMatched(t.Context(), hashes); err != nil {
		t.Fatal(err)
	}
	got, zips := q.PlatformsOf(hashes), server.Requests(`\.zip$`)
	if !slices.Equal(got, []platform.Platform{mac}) || len(zips) != 2 {
		t.Errorf("got %v, after %v", got, zips)
	}
}
