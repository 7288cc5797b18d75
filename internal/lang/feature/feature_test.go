package feature

import (
	"strings"
	"testing"

	"github.com/apparentlymart/go-versions/versions"

	"github.com/lockaudit/lockaudit/lockfile"
)

// parse reads ENGINE/VERSION, or ENGINE alone for a version that is not known.
func parse(name string) (lockfile.Engine, versions.Version) {
	engine, version, known := strings.Cut(name, "/")
	if !known {
		return lockfile.Engine(engine), versions.Unspecified
	}
	return lockfile.Engine(engine), versions.MustParseVersion(version)
}

func TestBoundaries(t *testing.T) {
	has := func(f Since) func(string) bool {
		return func(name string) bool { return ReleaseOf(parse(name)).Has(f) }
	}
	refuses := func(f Since) func(string) bool {
		return func(name string) bool { return ReleaseOf(parse(name)).Refuses(f) }
	}
	in := func(set Releases) func(string) bool {
		return func(name string) bool { return ReleaseOf(parse(name)).In(set) }
	}
	affected := func(b Bug) func(string) bool {
		return func(name string) bool { return b.Affects(parse(name)) }
	}
	for name, c := range map[string]struct {
		holds   func(release string) bool
		yes, no string
	}{
		"a feature of both engines": {
			has(ComputedSources),
			"terraform/1.15.0 terraform/1.15.0-rc1 terraform/2.0.0 terraform tofu/1.8.0 tofu",
			"terraform/1.14.9 terraform/0.15.5 tofu/1.7.3",
		},
		"a feature of one engine": {has(TofuFiles), "tofu/1.8.0 tofu", "tofu/1.7.0 terraform/1.15.0 terraform"},
		"what a newer release may have gained": {
			refuses(ProviderForEach), "terraform/1.15.5 tofu/1.8.0", "terraform/1.99.0 terraform tofu/1.9.0",
		},
		"the listed releases": {
			in(Listed),
			"terraform/1.0.0 terraform/1.16.3 tofu/1.6.0 tofu/1.12.1",
			"terraform/0.14.0 terraform/1.15.0-rc1 terraform/1.99.0 terraform tofu/1.5.0 tofu",
		},
		"every release": {in(Every), "terraform/0.14.0 terraform/1.5.7 terraform tofu/1.11.4 tofu", ""},
		"a check that ends with a patch": {
			in(UncheckedImports), "terraform/1.15.0 terraform/1.15.8", "terraform/1.14.9 terraform/1.15.9 tofu/1.11.0",
		},
		"a feature as a set": {
			in(TestFiles.Releases()), "terraform/1.6.0 tofu/1.6.0 terraform/1.99.0", "terraform/1.5.7",
		},
		"a bug": {
			affected(RefsCheckedOut),
			"terraform/0.14.0 terraform/1.14.8 tofu/1.11.9 tofu/1.12.0-beta1 tofu/1.12.2",
			"terraform/1.14.9 terraform/1.14.9-rc1 terraform tofu/1.11.10 tofu/1.12.3 tofu",
		},
	} {
		for want, releases := range map[bool]string{true: c.yes, false: c.no} {
			for release := range strings.FieldsSeq(releases) {
				if c.holds(release) != want {
					t.Errorf("%s: %s should give %v", name, release, want)
				}
			}
		}
	}
}

func TestNeeds(t *testing.T) {
	for _, c := range []struct {
		release string
		feature Since
		want    string
	}{
		{"terraform/1.5.7", TestFiles, "Terraform 1.6 or later"},
		{"tofu/1.7.0", TofuFiles, "OpenTofu 1.8 or later"},
		{"terraform/1.5.7", TofuFiles, "OpenTofu"},
		{"tofu/1.7.0", Actions, "Terraform"},
	} {
		if got := ReleaseOf(parse(c.release)).Needs(c.feature); got != c.want {
			t.Errorf("%s: got %q, want %q", c.release, got, c.want)
		}
	}
}

// A release is a key of the loader's cache, so versions that check alike must give equal ones.
func TestPatchesShareARelease(t *testing.T) {
	if a, b := ReleaseOf(parse("terraform/1.15.0")), ReleaseOf(parse("terraform/1.15.6")); a != b {
		t.Errorf("%+v differs from %+v", a, b)
	}
}

func TestEachReleaseHasABitOfItsOwn(t *testing.T) {
	if Terraform.bit+len(Terraform.starts) >= OpenTofu.bit || OpenTofu.bit+len(OpenTofu.starts) >= 64 {
		t.Error("the listed releases have outgrown their bits")
	}
}
