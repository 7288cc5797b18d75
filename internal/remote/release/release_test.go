package release

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

const linux, mac, windows platform.Platform = "linux_amd64", "darwin_arm64", "windows_amd64"

type packages = map[platform.Platform]Package

func hashes(list string) (all []lockfile.Hash) {
	for word := range strings.FieldsSeq(list) {
		all = append(all, lockfile.Hash(word))
	}
	return all
}

// sample has a package that was hashed, one with an h1 that a server claims, and one with only its zh.
func sample() *Release {
	return &Release{
		Packages: packages{
			linux:   {ZH: "zh:linux", H1: "h1:linux", PackedH1: "h1:linux"},
			mac:     {ZH: "zh:mac", Claimed: hashes("h1:mac")},
			windows: {ZH: "zh:windows"},
		},
		Signed: hashes("zh:linux zh:mac zh:manifest zh:windows"),
	}
}

func TestMatchingHashes(t *testing.T) {
	for _, test := range []struct {
		hashes                  string
		platforms               []platform.Platform
		unmatchedH1, unsignedZH string
		matches                 bool
	}{
		{"", nil, "", "", false},
		{"h1:linux h1:mac", []platform.Platform{mac, linux}, "", "", true},
		{"h1:linux h1:other zh:mac", []platform.Platform{linux}, "h1:other", "", true},
		{"zh:windows zh:other", nil, "", "zh:other", true},
		{"zh:manifest h9:linux", nil, "", "", false},
		{"h1:other zh:other", nil, "h1:other", "zh:other", false},
	} {
		r, given := sample(), hashes(test.hashes)
		if got := r.PlatformsOf(given); !slices.Equal(got, test.platforms) {
			t.Errorf("%q is for %v, want %v", test.hashes, got, test.platforms)
		}
		if got := r.UnmatchedH1(given); !slices.Equal(got, hashes(test.unmatchedH1)) {
			t.Errorf("%q has the unmatched h1 %v", test.hashes, got)
		}
		if got := r.UnsignedZH(given); !slices.Equal(got, hashes(test.unsignedZH)) {
			t.Errorf("%q has the unsigned zh %v", test.hashes, got)
		}
		if got := r.MatchesAny(given); got != test.matches {
			t.Errorf("%q matches a package: %t", test.hashes, got)
		}
	}
}

func TestNoZHIsUnsignedWithoutSHA256SUMS(t *testing.T) {
	if got := new(Release).UnsignedZH(hashes("zh:other")); len(got) > 0 {
		t.Errorf("got %v", got)
	}
}

func TestCoverage(t *testing.T) {
	flat := Package{ZH: "zh:a", H1: "h1:a", PackedH1: "h1:a"}
	withFolders := Package{ZH: "zh:a", H1: "h1:a", PackedH1: "h1:packed"}
	claimed := Package{ZH: "zh:a", Claimed: hashes("h1:a")}
	mirrored := Package{Claimed: hashes("h1:a"), Route: Route{Mirrored: true}}
	unpacked := Package{H1: "h1:a", PackedH1: "h1:a", Route: Route{Mirrored: true}, Unpacked: true}
	unhashed := Package{ZH: "zh:a"}
	for name, test := range map[string]struct {
		onLinux Package
		hashes  string
		want    Coverage
	}{
		"its h1":                          {flat, "h1:a", Covered},
		"only its zh":                     {flat, "zh:a", Unusable},
		"another platform's h1":           {flat, "h1:mac", Refused},
		"folders, and the zh":             {withFolders, "h1:a zh:a", Covered},
		"folders, and only the files' h1": {withFolders, "h1:a", Refused},
		"folders, and only the zip's h1":  {withFolders, "h1:packed", Unusable},
		"a claim, and the zh":             {claimed, "h1:a zh:a", Covered},
		"a claim alone":                   {claimed, "h1:a", Undecided},
		"a mirror's claim":                {mirrored, "h1:a", Covered},
		"a mirror that lists no zh":       {mirrored, "zh:a", Undecided},
		"an unpacked mirror, and no h1":   {unpacked, "zh:a", Unusable},
		"an h1 that may be its own":       {unhashed, "h1:a zh:a", Undecided},
		"every h1 is another's":           {unhashed, "h1:mac zh:a", Unusable},
		"every hash is another's":         {unhashed, "h1:mac zh:mac", Refused},
	} {
		r := Release{Packages: packages{linux: test.onLinux, mac: {ZH: "zh:mac", H1: "h1:mac", PackedH1: "h1:mac"}}}
		entry := &lockfile.Entry{Hashes: hashes(test.hashes)}
		if got := r.Coverage(entry, linux); got != test.want {
			t.Errorf("%s: got %d, want %d", name, got, test.want)
		}
		if got := r.Coverage(entry, windows); got != Undecided {
			t.Errorf("%s: got %d for a package that is not known", name, got)
		}
	}
	r := Release{Packages: packages{linux: claimed, mac: {H1: "h1:mac", PackedH1: "h1:packed"}}}
	if got := r.Coverage(&lockfile.Entry{Hashes: hashes("h1:a zh:a")}, linux); got != Undecided {
		t.Errorf("a claim in a release whose zips have folders: got %d", got)
	}
}

func TestContradicts(t *testing.T) {
	unpacked := &Release{Packages: packages{linux: {H1: "h1:linux", Unpacked: true}}}
	for _, test := range []struct {
		release *Release
		hashes  string
		want    bool
	}{
		{sample(), "h1:other zh:manifest", true},
		{sample(), "h1:other zh:mac", false},
		{sample(), "", false},
		{new(Release), "h1:other", false},
		{unpacked, "zh:other", false},
		{unpacked, "h1:other", true},
	} {
		if got := test.release.Contradicts(&lockfile.Entry{Hashes: hashes(test.hashes)}); got != test.want {
			t.Errorf("%+v with %q: got %t", test.release, test.hashes, got)
		}
	}
}

func TestWhatInitRecords(t *testing.T) {
	registry := sample()
	registry.Listed = map[platform.Platform][]lockfile.Hash{mac: hashes("h1:mac zh:mac")}
	mirror := &Release{
		Packages: packages{linux: {ZH: "zh:linux", H1: "h1:linux", Route: Route{Mirrored: true}}},
		MirrorZH: map[platform.Platform]lockfile.Hash{linux: "zh:linux"},
		Signed:   registry.Signed,
	}
	const signed = " zh:linux zh:mac zh:manifest zh:windows"
	for _, test := range []struct {
		release     *Release
		on          platform.Platform
		takesListed bool
		want        string
	}{
		{registry, linux, false, "h1:linux" + signed},
		{registry, linux, true, "h1:linux h1:mac" + signed},
		{registry, mac, false, signed}, // a claim is never recorded
		{registry, "plan9_arm", true, ""},
		{mirror, linux, true, "h1:linux zh:linux"},
	} {
		if got := test.release.Recorded(test.on, test.takesListed); !slices.Equal(got, hashes(test.want)) {
			t.Errorf("on %s: got %v, want %s", test.on, got, test.want)
		}
	}
}

func TestAddPackage(t *testing.T) {
	hashed := Package{ZH: "zh:a", H1: "h1:a", PackedH1: "h1:packed"}
	claiming := func(zh lockfile.Hash, list string) Package { return Package{ZH: zh, Claimed: hashes(list)} }
	for name, test := range map[string]struct{ first, second, want Package }{
		"claims add up":         {claiming("zh:a", "h1:c"), claiming("zh:a", "h1:b"), claiming("zh:a", "h1:b h1:c")},
		"hashes replace claims": {claiming("zh:a", "h1:b"), hashed, hashed},
		"hashes stay":           {hashed, claiming("zh:a", "h1:b"), hashed},
		"another zip":           {hashed, Package{ZH: "zh:b"}, Package{ZH: "zh:b"}},
		"no zh to compare":      {Package{H1: "h1:a"}, claiming("", "h1:b"), claiming("", "h1:b")},
	} {
		var r Release
		r.AddPackage(linux, test.first)
		r.AddPackage(linux, test.second)
		if got := r.Packages[linux]; !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, test.want)
		}
	}
}
