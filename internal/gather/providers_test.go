package gather_test

import (
	"fmt"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// online starts a registry with two versions of hashicorp/null, and returns the options of a run that uses it.
func online(t *testing.T) (*registrytest.Server, gather.Options) {
	t.Helper()
	server := registrytest.Start(t)
	server.Setenv()
	server.Publish("hashicorp/null", "3.1.0", "3.2.1")
	opts := gathertest.Options()
	opts.Online = true
	return server, opts
}

// nullLock returns a lock file with the real hash of hashicorp/null 3.2.1 for Linux.
func nullLock() string {
	release := registrytest.Release{Provider: "hashicorp/null", Version: "3.2.1"}
	return lock("null", "3.2.1", fmt.Sprintf("hashes = [%q]", release.Package("linux_amd64").H1()))
}

// lookUp returns the first root after the look-up, and checks that the root from before it is as it was.
func lookUp(t *testing.T, g *gather.Gatherer, depth gather.Depth) *facts.Root {
	t.Helper()
	resolved := rootsOf(t, g)
	roots, err := g.LookUp(t.Context(), resolved, depth)
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range resolved[0].Providers {
		if p.Published != nil || p.Release != nil || p.Mirror != (facts.Mirror{}) {
			t.Errorf("LookUp has changed its input: %+v", p)
		}
	}
	return roots[0]
}

// learnt says what is known of a provider.
func learnt(p *facts.Provider) string {
	switch {
	case p.Published == nil:
		return "nothing"
	case p.LookupFailed():
		return "an error"
	case p.Release == nil:
		return fmt.Sprint(p.Published.Versions)
	}
	return fmt.Sprint(p.Published.Versions, " and the release")
}

func TestLookUpAsksOnlyWhatIsNeeded(t *testing.T) {
	server, opts := online(t)
	root := func(code string) files { return files{"main.tf": backend + code, lockFile: nullLock()} }
	forbidden := root(need("null", "~> 3.0"))
	forbidden[settings] = onlyAcme
	const versions = "[3.1.0 3.2.1]"
	for name, c := range map[string]struct {
		files files
		depth gather.Depth
		want  string
	}{
		"hashes":               {root(need("null", "~> 3.0")), gather.Hashes, versions + " and the release"},
		"versions":             {root(need("null", "~> 3.0")), gather.Versions, versions},
		"a stale entry":        {root(need("null", "3.1.0")), gather.Hashes, versions},
		"no entry":             {files{"main.tf": backend + need("null", "~> 3.0")}, gather.Hashes, versions},
		"an unused entry":      {root(""), gather.Hashes, "nothing"},
		"a forbidden source":   {forbidden, gather.Hashes, "nothing"},
		"a library's hashes":   {files{"main.tf": need("null", "~> 3.0")}, gather.Hashes, "nothing"},
		"a library's versions": {files{"main.tf": need("null", "~> 3.0")}, gather.Versions, versions},
	} {
		if got := learnt(lookUp(t, c.files.Open(t, opts), c.depth).Providers[0]); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}

	server.Inject("/versions$", registrytest.Reply(403, ""))
	r := lookUp(t, root(need("null", "~> 3.0")).Open(t, opts), gather.Hashes)
	if got := learnt(r.Providers[0]); got != "an error" {
		t.Errorf("a registry that refuses: got %s", got)
	}
}

func TestOfflineACachedReleaseMustShareAHashWithTheEntry(t *testing.T) {
	_, opts := online(t)
	opts.Cache = cache.Dir(t.TempDir())
	code := backend + need("null", "~> 3.0")
	lookUp(t, files{"main.tf": code, lockFile: nullLock()}.Open(t, opts), gather.Hashes)

	opts.Online = false
	otherHash := lock("null", "3.2.1", `hashes = ["h1:other"]`)
	for content, want := range map[string]bool{nullLock(): true, otherHash: false} {
		p := lookUp(t, files{"main.tf": code, lockFile: content}.Open(t, opts), gather.Hashes).Providers[0]
		if (p.Release != nil) != want || p.Published != nil {
			t.Errorf("%s: got %+v", content, p)
		}
	}
}

func TestAProviderFromADevelopersBuildIsNotLookedUp(t *testing.T) {
	server, opts := online(t)
	server.Configure(fmt.Sprintf(`provider_installation {
  dev_overrides { "hashicorp/null" = %q }
  network_mirror { url = %q }
}`, t.TempDir(), server.MirrorURL()))
	g := files{"main.tf": backend + need("null", "~> 3.0")}.Open(t, opts)

	if r := lookUp(t, g, gather.Hashes); len(r.Providers) != 0 || len(r.Graph.Gaps) != 1 {
		t.Errorf("got the providers %v and the gaps %v", r.Providers, r.Graph.Gaps)
	}
	resolved := rootsOf(t, g)[0]
	if len(resolved.Graph.Gaps) != 0 {
		t.Errorf("the gap has got into a shared graph: %v", resolved.Graph.Gaps)
	}
	p := g.Providers.LookUpSome(t.Context(), resolved, func(*facts.Provider) bool { return true }).Providers[0]
	if p.Published != nil || p.Mirror.Flag != "-net-mirror" {
		t.Errorf("LookUpSome: got %+v", p)
	}
}

func TestOnlyAnOnlineSetupDownloadsModules(t *testing.T) {
	server, opts := online(t)
	server.PublishModule("acme/net/aws", "1.0.0", files{"main.tf": need("null", "3.1.0")})
	server.PublishModule("acme/net/aws", "2.0.0", files{"main.tf": need("tls", "4.0.0")})
	g := files{"main.tf": backend + call("net", "acme/net/aws", `version = "1.0.0"`)}.Open(t, opts)
	entries, err := g.Scope.Choose()
	if err != nil {
		t.Fatal(err)
	}

	offline, err := g.LoadOffline(t.Context(), entries)
	if err != nil || offline[0].Whole() || len(server.Requests("")) > 0 {
		t.Fatalf("LoadOffline has made the requests %v, %v", server.Requests(""), err)
	}
	loaded, err := g.Load(t.Context(), entries)
	if err != nil || providersOf(loaded[0]) != "null" {
		t.Fatalf("Load: got %v, %v", loaded, err)
	}
	trial := g.Graphs.WithCallAt(t.Context(), offline[0], offline[0].Calls[0].Call, "2.0.0")
	if got := providersOf(trial); got != "tls" {
		t.Errorf("WithCallAt: got %s", got)
	}
}
