package mirror

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestCheckCoverage(t *testing.T) {
	type hashes = []lockfile.Hash
	const fine = install.Status("")
	known := release.Package{ZH: "zh:a", H1: "h1:a", PackedH1: "h1:a"}
	withFolders := release.Package{ZH: "zh:a", H1: "h1:a", PackedH1: "h1:packed"}
	onlyUnpacked := release.Package{H1: "h1:a", PackedH1: "h1:a", Unpacked: true}
	for _, test := range []struct {
		name             string
		pkg              release.Package
		locked           hashes
		plainInit        bool
		unpacked, packed install.Status
	}{
		{"its h1", known, hashes{"h1:a"}, false, fine, fine},
		{"no hash", known, nil, false, install.Refused, install.Refused},
		{"another build", known, hashes{"h1:b", "zh:b"}, false, install.Refused, install.Refused},
		{"its zh and another platform's h1", known, hashes{"h1:b", "zh:a"}, false, install.Refused, install.Warning},
		{"only its zh", known, hashes{"zh:a"}, false, install.Warning, install.Warning},
		{"only its zh, under a plain init", known, hashes{"zh:a"}, true, fine, fine},
		{"only another build's zh", known, hashes{"zh:b"}, true, install.Refused, install.Refused},
		{"the h1 of a zip with folders", withFolders, hashes{"h1:a"}, false, fine, install.Refused},
		{"a zh that cannot be compared", onlyUnpacked, hashes{"zh:a"}, false, install.Warning, install.Warning},
	} {
		r := root{Root: &facts.Root{Setup: facts.Setup{Dir: ".", WorkDir: ".", PlainInit: test.plainInit}}}
		entry := lockedBy{root: r, Entry: &lockfile.Entry{Hashes: test.locked}}
		for packed, want := range map[bool]install.Status{false: test.unpacked, true: test.packed} {
			j := &job{Package: registry.Package{Platform: "linux_amd64"}, locks: []lockedBy{entry}}
			j.checkCoverage(test.pkg, packed)
			got := fine
			if len(j.log) > 0 {
				got = j.log[0].Status
			}
			if got != want {
				t.Errorf("%s, packed %t: got %q, want %q", test.name, packed, got, want)
			}
		}
	}
}
