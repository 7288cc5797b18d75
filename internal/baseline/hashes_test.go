package baseline

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// nullLock returns a lock file with a version of hashicorp/null and some hashes.
func nullLock(version string, hashes ...lockfile.Hash) string {
	list, _ := json.Marshal(hashes)
	return lock("null", version, "hashes = "+string(list))
}

// lookedUp returns the first provider of the first root after the look-up.
func lookedUp(t *testing.T, b *Base) *facts.Provider {
	t.Helper()
	roots, err := b.LookUp(t.Context(), compared(t, b), TouchedEntries)
	if err != nil {
		t.Fatal(err)
	}
	return roots[0].Providers[0]
}

func TestTheOriginOfHashesOffline(t *testing.T) {
	t.Parallel()
	commit := files{
		"a/main.tf":     backend + need("null", ">= 3.0"),
		"a/" + lockFile: nullLock("3.1.0", "h1:one", "zh:manifest", "zh:one"),
		"b/main.tf":     backend,
		"b/" + lockFile: nullLock("3.3.0", "h1:three"),
		"c/main.tf":     backend,
		"c/" + lockFile: nullLock("3.0.0", "h1:one"),
	}
	for name, c := range map[string]struct {
		lock       string
		copiedFrom string
		unverified bool
	}{
		"nothing changes":             {commit["a/"+lockFile], "", false},
		"a hash is removed":           {nullLock("3.1.0", "h1:one"), "", false},
		"a hash is added":             {nullLock("3.1.0", "h1:new", "h1:one"), "", true},
		"a real upgrade":              {nullLock("3.2.0", "h1:two", "zh:manifest", "zh:two"), "", true},
		"only the version is edited":  {nullLock("3.2.0", "h1:one"), "3.1.0", true},
		"another root's hashes":       {nullLock("3.2.0", "h1:three"), "3.3.0", true},
		"another root's whole entry":  {nullLock("3.3.0", "h1:three"), "", true},
		"an edited version is undone": {nullLock("3.0.0", "h1:one"), "", true},
	} {
		p := lookedUp(t, review(t, commit, files{"a/" + lockFile: c.lock}, gathertest.Options()))
		copiedFrom := ""
		if p.HashesCopiedFrom != nil {
			copiedFrom = p.HashesCopiedFrom.Version.String()
		}
		if copiedFrom != c.copiedFrom || p.Unverified != c.unverified {
			t.Errorf("%s: copied from %q, unverified %v", name, copiedFrom, p.Unverified)
		}
	}
}

func TestANewHashMustBeThatOfAPackage(t *testing.T) {
	server := registrytest.Start(t)
	server.Setenv()
	release := registrytest.Release{Provider: "hashicorp/null", Version: "3.2.1"}
	server.PublishRelease(release)
	linux, mac := release.Package("linux_amd64").H1(), release.Package("darwin_arm64").H1()
	forged := registrytest.Package{Provider: "acme/other", Version: "1.0.0", Platform: "linux_amd64"}.H1()

	commit := files{"main.tf": backend + need("null", "3.2.1"), lockFile: nullLock("3.2.1", linux)}
	opts := gathertest.Options()
	opts.Online = true
	for added, want := range map[lockfile.Hash][]lockfile.Hash{mac: nil, forged: {forged}} {
		p := lookedUp(t, review(t, commit, files{lockFile: nullLock("3.2.1", linux, added)}, opts))
		if !p.LookedUp() || !slices.Equal(p.Published.UnknownHashes, want) || p.Unverified {
			t.Errorf("%s: got %+v", added, p.Published)
		}
	}

	server.ForgetRequests()
	lookedUp(t, review(t, commit, files{"more.tf": ""}, opts))
	if requests := server.Requests(""); len(requests) > 0 {
		t.Errorf("an untouched entry was looked up: %v", requests)
	}
}

func TestWhichEntriesNeedALookUp(t *testing.T) {
	t.Parallel()
	platforms := func(list string) string { return fmt.Sprintf("platforms = [%s]", list) }
	root := files{
		"main.tf": backend + need("null", "~> 3.0"),
		lockFile:  nullLock("3.1.0", "h1:one"),
		settings:  platforms(`"linux_amd64", "darwin_arm64"`),
	}
	code := func(constraint string) files { return files{"main.tf": backend + need("null", constraint)} }
	for name, c := range map[string]struct {
		commit, edits files
		want          bool
	}{
		"other code changes":     {nil, files{"more.tf": ""}, false},
		"the constraint changes": {nil, code(">= 3.0"), false},
		"a platform is dropped":  {nil, files{settings: platforms(`"linux_amd64"`)}, false},
		"a platform is added":    {nil, files{settings: platforms(`"linux_arm64"`)}, true},
		"a hash is added":        {nil, files{lockFile: nullLock("3.1.0", "h1:one", "h1:two")}, true},
		"the entry is removed":   {nil, files{lockFile: ""}, true},
		"a conflict arises":      {nil, code("> 4.0, < 3.0"), true},
		"the entry was stale":    {code("~> 2.0"), code("~> 3.0"), true},
		"the entry was not used": {files{"main.tf": backend}, code("~> 3.0"), true},
	} {
		opts := gathertest.Options()
		opts.Platforms = nil
		r := rootAt(t, review(t, edited(root, c.commit), c.edits, opts), ".")
		if got := !needsNoLookUp(r, r.Providers[0]); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestOnlyTheEntriesOfOrdinaryRootsCountAsLockedBefore(t *testing.T) {
	t.Parallel()
	commit := files{
		"a/main.tf":          backend,
		"a/" + lockFile:      lock("null", "3.1.0"),
		"canary/main.tf":     backend,
		"canary/" + lockFile: lock("null", "3.3.0"),
		"stray/" + lockFile:  lock("null", "3.4.0"),
		settings:             "ignore \"release-too-new\" {\n  paths = [\"canary\"]\n  reason = \"a canary\"\n}",
	}
	b := review(t, commit, files{"a/" + lockFile: lock("null", "3.2.0")}, gathertest.Options())
	if got := b.folders.lockEntries(); len(got) != 1 || got[0].Version.String() != "3.1.0" {
		t.Errorf("got %v", got)
	}
}
