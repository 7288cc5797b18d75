package fix_test

import (
	"encoding/binary"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/report"
)

// decision is a repository with one lock file, and what fix must make of it.
type decision struct {
	name      string
	given     files
	platforms []string
	upgrade   []string

	removeUnused bool

	says    string // the status, then the changes or the reason
	written files
}

func check(t *testing.T, read gather.Options, decisions []decision) {
	for _, d := range decisions {
		t.Run(d.name, func(t *testing.T) {
			s := newSite(t, d.given)
			read.Platforms = d.platforms
			locks := s.fix(read, fix.Options{Upgrade: d.upgrade, RemoveUnused: d.removeUnused}).Locks
			if len(locks) != 1 {
				t.Fatalf("want one lock file, got %+v", locks)
			}
			messages := strings.Join(slices.Concat(locks[0].Changes, locks[0].Warnings), "; ")
			if says := fmt.Sprintf("%s: %s%s", locks[0].Status, messages, locks[0].Reason); says != d.says {
				t.Errorf(" got %s\nwant %s", says, d.says)
			}
			if !maps.Equal(s.written, d.written) {
				t.Errorf("wrote %q\n want %q", s.written, d.written)
			}
		})
	}
}

var online = gather.Options{Online: true}

const unchanged = "unchanged: "

// root returns a root that needs acme/a and has a lock file with some entries.
func root(constraint string, entries ...string) files {
	return files{"main.tf": needs("a", constraint), lock: header + strings.Join(entries, "")}
}

func locked(entries ...string) files { return files{lock: header + strings.Join(entries, "")} }

func (f files) with(name, content string) files {
	f[name] = content
	return f
}

// alsoNeeding makes the root call a module that requires another provider.
func (f files) alsoNeeding(name string) files {
	return f.with("call.tf", `module "m" { source = "./m" }`).with("m/main.tf", requires(name, "~> 1.0"))
}

const unseenModule = `module "m" { source = "s3::https://example.com/m.zip" }`

func TestVersions(t *testing.T) {
	startRegistry(t)
	check(t, online, []decision{{
		name:  "an allowed version stays, though a newer one is out",
		given: root("~> 1.0", entry("a", "1.0.0", "~> 1.0", linux)),
		says:  unchanged,
	}, {
		name:  "an excluded version moves to the newest allowed",
		given: root("~> 1.0", entry("a", "2.0.0", ">= 2.0.0", linux)),
		says: "mended: moved acme/a from 2.0.0 to 1.1.0, an older major version; " +
			"acme/a goes back to 1.1.0, a downgrade, which may refuse a state that 2.0.0 has written",
		written: locked(entry("a", "1.1.0", "~> 1.0", linux)),
	}, {
		name:    "a comment stays when its entry moves",
		given:   root("~> 1.0", "\n# Ask the platform team."+entry("a", "1.0.5", "~> 1.0")),
		says:    "mended: moved acme/a from 1.0.5 to 1.1.0; registry.terraform.io has no acme/a 1.0.5",
		written: locked("\n# Ask the platform team." + entry("a", "1.1.0", "~> 1.0", linux)),
	}, {
		name:    "a withdrawn version moves",
		given:   root("~> 1.0", entry("a", "1.0.5", "~> 1.0")),
		says:    "mended: moved acme/a from 1.0.5 to 1.1.0; registry.terraform.io has no acme/a 1.0.5",
		written: locked(entry("a", "1.1.0", "~> 1.0", linux)),
	}, {
		name: "an upgrade moves only the named provider",
		given: root("~> 1.0", entry("a", "1.0.0", "~> 1.0", linux),
			entry("b", "1.0.0", "~> 1.0", linux)).alsoNeeding("b"),
		upgrade: []string{"b"},
		says:    "mended: moved acme/b from 1.0.0 to 1.1.0",
		written: locked(entry("a", "1.0.0", "~> 1.0", linux), entry("b", "1.1.0", "~> 1.0", linux)),
	}, {
		name:  "a missing lock file is written",
		given: files{"main.tf": needs("a", ">= 1.0.0")},
		says:  "mended: added acme/a 2.0.0", written: locked(entry("a", "2.0.0", ">= 1.0.0", linux)),
	}, {
		name:  "an entry that nothing needs is removed",
		given: root("~> 1.0", entry("a", "1.0.0", "~> 1.0", linux), entry("b", "1.0.0", "~> 1.0", linux)),
		says:  "mended: removed acme/b, which nothing needs", written: locked(entry("a", "1.0.0", "~> 1.0", linux)),
	}, {
		name:    "the recorded constraints follow the configuration",
		given:   root("~> 1.0", entry("a", "1.0.0", "1.0.0", linux)),
		says:    "mended: updated the recorded constraints of acme/a",
		written: locked(entry("a", "1.0.0", "~> 1.0", linux)),
	}, {
		name:    "an entry for the other engine's registry changes host",
		given:   root("~> 1.0", strings.Replace(entry("a", "1.0.0", "~> 1.0", mac), "terraform.io", "opentofu.org", 1)),
		says:    "mended: moved acme/a from registry.opentofu.org to registry.terraform.io",
		written: locked(entry("a", "1.0.0", "~> 1.0", linux, mac)),
	}, {
		name:  "no published version fits",
		given: root("> 3.0.0", entry("a", "1.0.0", "~> 1.0", linux)),
		says:  "refused: it has an error that no lock can mend",
	}})
}

func TestPlatforms(t *testing.T) {
	startRegistry(t)
	check(t, online, []decision{{
		name:      "a required platform is added",
		given:     root("~> 1.0", entry("a", "1.0.0", "~> 1.0", linux)),
		platforms: []string{"linux_amd64", "darwin_arm64"},
		says:      "mended: added hashes of acme/a 1.0.0 for darwin_arm64",
		written:   locked(entry("a", "1.0.0", "~> 1.0", linux, mac)),
	}, {
		name:    "a new version covers the platforms that the old one did",
		given:   root("1.1.0", entry("a", "1.0.0", "1.0.0", linux, windows)),
		says:    "mended: moved acme/a from 1.0.0 to 1.1.0",
		written: locked(entry("a", "1.1.0", "1.1.0", linux, windows)),
	}, {
		name:  "a platform that the new version lacks is dropped",
		given: root("2.0.0", entry("a", "1.0.0", "1.0.0", mac, windows)),
		says: "mended: moved acme/a from 1.0.0 to 2.0.0, a newer major version; dropped windows_amd64 from acme/a " +
			"2.0.0, which has no such package",
		written: locked(entry("a", "2.0.0", "2.0.0", linux, mac)),
	}, {
		name:  "the platforms of a withdrawn version are guessed widely",
		given: root("1.1.0", block("a", "1.0.5", "1.0.5", hashesOf("a", "1.0.0", linux))),
		says: "mended: moved acme/a from 1.0.5 to 1.1.0; covered more platforms for acme/a 1.1.0, since its old " +
			"hashes cannot all be placed",
		written: locked(entry("a", "1.1.0", "1.1.0", linux, mac, windows)),
	}, {
		name:  "hashes of other packages are not replaced",
		given: root("1.1.0", block("a", "1.1.0", "1.1.0", hashesOf("a", "1.0.0", linux))),
		says:  "refused: hash-mismatch: no hash recorded for acme/a 1.1.0 belongs to a published package",
	}})
}

func conflict(ours, theirs string) string {
	return "<<<<<<< HEAD" + ours + "=======" + theirs + ">>>>>>> topic\n"
}

func TestMergeConflicts(t *testing.T) {
	startRegistry(t)
	check(t, online, []decision{{
		name: "the newer side wins, with the platforms of both",
		given: root(">= 1.0.0",
			conflict(entry("a", "1.1.0", ">= 1.0.0", linux), entry("a", "1.0.0", ">= 1.0.0", mac))),
		says: "mended: resolved a merge conflict; kept acme/a 1.1.0 over 1.0.0; added hashes of acme/a 1.1.0 for " +
			"darwin_arm64",
		written: locked(entry("a", "1.1.0", ">= 1.0.0", linux, mac)),
	}, {
		name:    "the older side wins if only it is allowed",
		given:   root("~> 1.0", conflict(entry("a", "1.0.0", "~> 1.0", linux), entry("a", "2.0.0", ">= 1.0.0", linux))),
		says:    "mended: resolved a merge conflict; kept acme/a 1.0.0 over 2.0.0, an older major version",
		written: locked(entry("a", "1.0.0", "~> 1.0", linux)),
	}, {
		name: "hashes of the old version under the new one are dropped",
		given: root("~> 1.0", conflict(entry("a", "1.1.0", "~> 1.0", linux),
			block("a", "1.1.0", "~> 1.0", hashesOf("a", "1.0.0", linux, mac)))),
		says: "mended: resolved a merge conflict; dropped the hashes that a merge had mixed into acme/a 1.1.0; " +
			"added hashes of acme/a 1.1.0 for darwin_arm64",
		written: locked(entry("a", "1.1.0", "~> 1.0", linux, mac)),
	}})
}

const byteOrderMark = "\ufeff"

func crlf(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }

func inUTF16(text string) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune(byteOrderMark + text)) {
		encoded = binary.LittleEndian.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestLineEndsAndEncodings(t *testing.T) {
	startRegistry(t)
	stale, right := header+entry("a", "1.0.0", "1.0.0", linux), header+entry("a", "1.1.0", "1.1.0", linux)
	holding := func(content string) files { return root("1.1.0").with(lock, content) }
	const moved, recoded = "mended: moved acme/a from 1.0.0 to 1.1.0", "mended: put the file in the form that the " +
		"engines read"
	check(t, online, []decision{
		{name: "CRLF is no reason to write", given: holding(crlf(right)), says: unchanged},
		{name: "CRLF is kept", given: holding(crlf(stale)), says: moved, written: files{lock: crlf(right)}},
		{
			name:    "a lone CRLF is not",
			given:   holding(strings.Replace(stale, "\n", "\r\n", 1)),
			says:    moved,
			written: files{lock: right},
		},
		{name: "a byte order mark is no reason to write", given: holding(byteOrderMark + right), says: unchanged},
		{
			name:    "a byte order mark goes with any change",
			given:   holding(byteOrderMark + stale),
			says:    moved,
			written: files{lock: right},
		},
		{
			name:    "UTF-16 becomes UTF-8 with the same line ends",
			given:   holding(inUTF16(crlf(right))),
			says:    recoded,
			written: files{lock: crlf(right)},
		},
	})
}

func TestASharedLockSuitsEveryRoot(t *testing.T) {
	startRegistry(t)
	sharing := func(dev, prod string) files {
		return files{
			"dev/main.tf": dev, "dev/" + lock: link + "../prod/" + lock,
			"prod/main.tf": prod, "prod/" + lock: header + entry("a", "1.0.0", "1.0.0", linux),
		}
	}
	onlyDev := gather.Options{Online: true, Request: discover.Request{Paths: []string{"dev"}}}
	check(t, onlyDev, []decision{{
		name:    "a root that was not asked for limits the version",
		given:   sharing(needs("a", ">= 1.1.0"), needs("a", "< 2.0.0")),
		says:    "mended: moved acme/a from 1.0.0 to 1.1.0",
		written: files{"prod/" + lock: header + entry("a", "1.1.0", ">= 1.1.0, < 2.0.0", linux)},
	}, {
		name:  "no version suits both",
		given: sharing(needs("a", "2.0.0"), needs("a", "1.0.0")),
		says:  "refused: no published version of acme/a fits all the roots that share a lock",
	}, {
		name:  "the rules refuse the draft in one root",
		given: sharing(needs("b", "1.0.0"), needs("a", "1.0.0")),
		says: "refused: the roots that share a lock need different ones: if it suited the others, then in dev, " +
			"acme/a is locked, and nothing needs it",
	}})
}

func TestAnIgnoredErrorStays(t *testing.T) {
	startRegistry(t)
	ignoring := func(expires string) files {
		config := fmt.Sprintf("ignore \"stale-selection\" {\n  reason = \"frozen\"\n  expires = %q\n}\n", expires)
		return root("1.1.0", entry("a", "1.0.0", "1.0.0", linux)).with(".lockaudit.hcl", config)
	}
	check(t, online, []decision{{
		name: "alone", given: ignoring("2999-01-01"), says: "ignored: frozen",
	}, {
		name:  "beside an error that is not ignored",
		given: ignoring("2999-01-01").alsoNeeding("b"),
		says:  "refused: mending the lock would also undo an error that is ignored (frozen)",
	}, {
		name: "until the ignore expires", given: ignoring("2020-01-01"),
		says: "mended: moved acme/a from 1.0.0 to 1.1.0", written: locked(entry("a", "1.1.0", "1.1.0", linux)),
	}})
}

func TestOffline(t *testing.T) {
	server := startRegistry(t)
	a, b := entry("a", "1.0.0", "~> 1.0", linux), entry("b", "1.0.0", "~> 1.0", linux)
	const noVersion = "refused: choosing a version of acme/a needs the network"
	check(t, gather.Options{}, []decision{
		{
			name:    "removing",
			given:   root("~> 1.0", a, b),
			says:    "mended: removed acme/b, which nothing needs",
			written: locked(a),
		},
		{
			name:  "keeping what an unseen module may need",
			given: root("~> 1.0", a, b).with("call.tf", unseenModule),
			says:  unchanged,
		},
		{name: "adding", given: root("~> 1.0"), says: noVersion},
		{name: "moving", given: root("2.0.0", a), says: noVersion},
		{name: "upgrading", given: root("~> 1.0", a), upgrade: []string{"all"}, says: noVersion},
		{
			name:      "covering a platform",
			given:     root("~> 1.0", a),
			platforms: []string{"linux_amd64", "darwin_arm64"},
			says:      "refused: the hashes of acme/a 1.0.0 need the network",
		},
	})
	if requests := server.Requests(""); len(requests) > 0 {
		t.Errorf("asked the registry for %v", requests)
	}
}

func TestOfflineTakesHashesFromTheCache(t *testing.T) {
	startRegistry(t)
	dir := cache.Dir(t.TempDir())
	addMac := []decision{{
		name:      "adding a platform",
		given:     root("~> 1.0", entry("a", "1.0.0", "~> 1.0", linux)),
		platforms: []string{"linux_amd64", "darwin_arm64"},
		says:      "mended: added hashes of acme/a 1.0.0 for darwin_arm64",
		written:   locked(entry("a", "1.0.0", "~> 1.0", linux, mac)),
	}}
	check(t, gather.Options{Online: true, Cache: dir}, addMac)
	check(t, gather.Options{Cache: dir}, addMac)
}

func TestAFailedLookUpWritesNothing(t *testing.T) {
	startRegistry(t).Inject(`\.zip$`, registrytest.Reply(http.StatusForbidden, ""))
	s := newSite(t, root("1.1.0"))
	if l := s.fix(online, fix.Options{}).Locks[0]; l.Status != "unanswered" || len(s.written) > 0 {
		t.Errorf("got %+v, and wrote %q", l, s.written)
	}
}

func TestADryRunGivesAPatch(t *testing.T) {
	startRegistry(t)
	right := header + entry("a", "1.0.0", "~> 1.0", linux)
	marked := func(sign, text string) (lines string) {
		for line := range strings.Lines(text) {
			lines += sign + line
		}
		return lines
	}
	unneeded := "provider \"registry.terraform.io/acme/b\" { version = \"1.0.0\" }\n"
	first, second, _ := strings.Cut(header, "\n")
	for name, c := range map[string]struct {
		given files
		want  string
	}{
		"a new file, in a folder with a space": {
			files{"a b/main.tf": needs("a", "1.0.0")},
			"--- /dev/null\n+++ b/a b/" + lock + "\t\n@@ -0,0 +1,14 @@\n" +
				marked("+", header+entry("a", "1.0.0", "1.0.0", linux)),
		},
		"a byte order mark": {
			root("~> 1.0").with(lock, byteOrderMark+first+"\n"+unneeded+strings.TrimPrefix(right, first+"\n")),
			"--- a/" + lock + "\n+++ b/" + lock + "\n@@ -1,5 +1,4 @@\n" +
				marked("-", byteOrderMark+first+"\n"+unneeded) +
				marked("+", first+"\n") + marked(" ", second+"\nprovider \"registry.terraform.io/acme/a\" {\n"),
		},
	} {
		s := newSite(t, c.given)
		if diff := s.fix(online, fix.Options{}).Locks[0].Diff; diff != c.want {
			t.Errorf("%s:\n got %q\nwant %q", name, diff, c.want)
		}
	}
}

func TestAFindingBeyondFixHasTheFingerprintOfAnAudit(t *testing.T) {
	startRegistry(t)
	s := newSite(t, files{
		"envs/prod/main.tf": needs("a", "> 2.0.0, < 1.0.0"),
		"envs/prod/" + lock: header + entry("a", "1.0.0", "1.0.0", linux),
	})
	fingerprints := func(findings []report.Finding) string {
		i := slices.IndexFunc(findings, func(f report.Finding) bool { return f.Rule == "empty-intersection" })
		if i < 0 || findings[i].Fingerprint == "" {
			t.Fatalf("want a conflict with a fingerprint, got %+v", findings)
		}
		return findings[i].Fingerprint
	}
	g := s.open(gather.Options{})
	roots, err := g.Roots(t.Context())
	must(t, err)
	run, err := g.Facts(roots, time.Now())
	must(t, err)
	want := fingerprints(judge.Report(run).Findings)
	for _, dir := range []string{".", "envs/prod"} {
		if got := fingerprints(s.fix(gather.Options{WorkDir: dir}, fix.Options{}).Findings); got != want {
			t.Errorf("in %s, fix gives %s and an audit %s", dir, got, want)
		}
	}
}
