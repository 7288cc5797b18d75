package policy

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/lockfile"
)

// failer is what a test and a property have in common.
type failer interface{ Fatalf(string, ...any) }

func module(t failer, written string) Address {
	s, err := source.Parse(written, lockfile.OpenTofu)
	a, remote := OfModule(s)
	if err != nil || !remote {
		t.Fatalf("%s has no address: %v", written, err)
	}
	return a
}

func providerAt(t failer, written string, engine lockfile.Engine) Address {
	parsed, err := lockfile.ParseAddress(written, engine)
	if err != nil {
		t.Fatalf("%s: %v", written, err)
	}
	return OfProvider(parsed)
}

func listOf(t failer, written string, scope Scope) *List {
	p, err := ParsePattern(written, scope)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return &List{Patterns: []Pattern{p}}
}

func denying(t failer, address, versions string) *Policy {
	d := Denial{Pattern: listOf(t, address, Anything).Patterns[0], Reason: "Broken"}
	if versions != "" {
		var err error
		d.Versions, err = ParseVersions(versions)
		if err != nil {
			t.Fatalf("%v", err)
		}
	}
	return &Policy{Denials: []Denial{d}}
}

func TestWhatAPatternAllows(t *testing.T) {
	for pattern, c := range map[string]struct{ yes, no string }{
		"acme/*/*": {
			"acme/net/aws ACME/Net/aws//modules/dns registry.terraform.io/acme/net/aws " +
				"registry.opentofu.org:443/acme/net/aws",
			"acme-x/net/aws private.example.com/acme/net/aws https://registry.terraform.io/acme/net/aws " +
				"github.com/acme/net/aws",
		},
		"**":                             {"acme/net/aws", "private.example.com/acme/net/aws github.com/acme/net"},
		"registry.terraform.io/acme/*/*": {"registry.terraform.io/acme/net/aws", "acme/net/aws"},
		"git.example.com/team/**": {
			"git@git.example.com:team/sub/a.git git::https://git.example.com/other/../team/a " +
				"git::ssh://me@corp.example.com@git.example.com:2022/team/a " +
				"git::https://git.example.com/team/a.git?ref=net@1.0.0 " +
				"https://git.example.com/team/a/-/archive/v1/a.zip hg::https://git.example.com/team/a",
			"git::https://git.example.com/team-x/a git::https://git.example.com/team/../other/a " +
				"git::https://git.example.com/team/%2e%2e/other/a " +
				`git::https://git.example.com/team/a\..\..\other ` +
				`git::https://git.example.com/other/a.git/..%2F..%2Fteam/a ` +
				"git::https://git.example.com@other.example.com/team/a " +
				"git::https://git.example.com.other.example.com/team/a " +
				"git::https://other.example.com/git.example.com/team/a " +
				"git::https://other.example.com?git.example.com/team/a " +
				"git::https://git.example.com/other//team/a git::https://git.example.com/other/a#/../../team/a " +
				"git::ssh://other.example.com%2F@git.example.com/team/a git::ssh://git.example.com/team/a#x " +
				"git::ext::x",
		},
		"git.example.com/team/*": {
			"git::https://git.example.com/team/a.git//modules/x", "git::https://git.example.com/team/sub/a",
		},
		"git.example.com/team/net/**": {
			"git::https://git.example.com/team/net.git//modules/x", "git::https://git.example.com/team/net2",
		},
		"*.example.com": {
			"git::https://a.b.example.com/x", "git::https://example.com/x git::https://example.org/a.example.com",
		},
		"ssh://forge/team/*": {"git@forge:team/a.git", "forge/team/a"},
		"bücher.example/*": {
			"git::https://xn--bcher-kva.example/a git::https://BÜCHER.example/a", "git::https://bucher.example/a",
		},
		"s3.amazonaws.com/modules/**": {
			"modules.s3.amazonaws.com/a.zip s3::https://s3.amazonaws.com/modules/a.zip",
			"s3::https://s3.amazonaws.com/other/../modules/a.zip",
		},
		"dev.azure.com/org/project/*": {
			"git::https://org@dev.azure.com/org/project/_git/a git@ssh.dev.azure.com:v3/org/project/a",
			"git@ssh.dev.azure.com:v3/org/other/a",
		},
		"oci://ghcr.io/acme/*": {"oci://ghcr.io/acme/net?tag=1.0.0", "oci://ghcr.io/other/net"},
		"git::https://github.com/a/b.git": {
			"github.com/a/b/modules/x git::ssh://git@ssh.github.com:443/a/b https://www.github.com/a/b/archive/v1.zip",
			"github.com/a/bb github.com/b/a/b",
		},
	} {
		p := Policy{Modules: listOf(t, pattern, Modules)}
		for want, sources := range map[bool]string{true: c.yes, false: c.no} {
			for written := range strings.FieldsSeq(sources) {
				if got := p.OnSource(module(t, written)) == nil; got != want {
					t.Errorf("%s allows %s: %v", pattern, written, got)
				}
			}
		}
	}
}

func TestProvidersAndModulesHaveListsOfTheirOwn(t *testing.T) {
	p := Policy{Providers: listOf(t, "hashicorp/*", Providers)}
	for written, want := range map[string]bool{
		"aws":                                 true,
		"HashiCorp/AWS":                       true,
		"registry.opentofu.org/hashicorp/aws": true,
		"acme/aws":                            false,
		"private.example.com/hashicorp/aws":   false,
	} {
		if got := p.OnSource(providerAt(t, written, lockfile.Terraform)) == nil; got != want {
			t.Errorf("%s is allowed: %v", written, got)
		}
	}
	if o := p.OnSource(module(t, "acme/net/aws")); o != nil {
		t.Errorf("with no allow_modules: %v", o)
	}
	anyHost := Policy{Providers: listOf(t, "*/hashicorp/*", Providers)}
	private := providerAt(t, "private.example.com/hashicorp/aws", lockfile.Terraform)
	if anyHost.OnSource(private) != nil || (&Policy{Providers: new(List)}).OnSource(private) == nil {
		t.Error("a host of * must allow any host, and an empty list nothing")
	}
}

func TestASourceOnThisMachineHasNoAddress(t *testing.T) {
	for _, written := range []string{"./a", "../a", "/srv/a", "git::file:///srv/a.git"} {
		s, _ := source.Parse(written, lockfile.Terraform)
		if a, remote := OfModule(s); remote {
			t.Errorf("%s has the address %s", written, a)
		}
	}
}

func TestAViolationShowsNoPassword(t *testing.T) {
	for _, written := range []string{
		"git::https://me:SECRET@h.io/a?sshkey=SECRET", "git::https://SECRET:123/SECRET@h.io/a",
		"https://h.io/a.zip?token=SECRET",
	} {
		o := (&Policy{Modules: new(List)}).OnSource(module(t, written))
		if strings.Contains(strings.ToUpper(o.String()+o.Remedy()), "SECRET") {
			t.Errorf("%s; %s", o, o.Remedy())
		}
	}
}

func TestAPatternThatCouldMatchNothingIsRefused(t *testing.T) {
	for scope, patterns := range map[Scope][]string{
		Providers: {
			"", "hashicorp", "*", "a/b/c", "h.io/a/b/c", "h.io/a", "hashicorp/aws@5", "hashicorp/[", "hashicorp/{a,b}",
			"hashicorp/aws ", "a//b", "a/",
		},
		Modules: {
			"acme", "acme/*", "a/b/c/d", "./modules/*", "/srv/**", "h.io/a//sub", "h.io/a?ref=v1", "h.io/a/../b",
			"h.io/a**", "**.io/a", "github.com/a/b/sub", "github.com/a", "https://",
		},
		Anything: {"aws", "h.io/**/a/**/b/**", "h.io/.git", "h.io/a/", "me:SECRET@h.io/a"},
	} {
		for _, written := range patterns {
			if _, err := ParsePattern(written, scope); err == nil || !strings.Contains(err.Error(), examples[scope]) ||
				strings.Contains(err.Error(), "SECRET") {
				t.Errorf("%q: %v", written, err)
			}
		}
	}
}

func TestWhichVersionsAreDenied(t *testing.T) {
	a := module(t, "git::https://h.io/team/net.git")
	for versions, c := range map[string]struct{ yes, no string }{
		"": {"v0.0.1 v9.0.0-rc1", ""},
		"v1.2.0": {
			"1.2.0 v1.2 refs/tags/v1.2.0 net-v1.2.0 modules/net/V1.2.0 net@1.2.0 v1.2.0+build",
			"v1.2.1 v1.2.0-rc1 v11.2.0",
		},
		"< 1.3":           {"v1.2.9 v1.2.0-rc1 v1.3.0-rc1 s3-v0.9.0", "v1.3.0 v1.10.0 net-0-2.0.0"},
		">= v2.0, < v2.4": {"v2.0.0 v2.3.9", "v1.9.9 v2.4.0"},
	} {
		for want, tags := range map[bool]string{true: c.yes, false: c.no} {
			for tag := range strings.FieldsSeq(tags) {
				v, named := source.VersionOf(tag)
				if got := denying(t, "h.io/team/net", versions).OnVersion(a, v) != nil; got != want || !named {
					t.Errorf("%q denies %s (%s): %v", versions, tag, v, got)
				}
			}
		}
	}
	for _, ref := range []string{"main", "stable", "1234567", "0123abc"} {
		if v, named := source.VersionOf(ref); named {
			t.Errorf("%s is taken for %s", ref, v)
		}
	}
}

func TestARangeIsDeniedOnlyIfAllOfItIs(t *testing.T) {
	a, p := module(t, "acme/net/aws"), denying(t, "acme/net/aws", "< 2.0")
	for allowed, want := range map[string]Kind{
		"~> 1.2": Denied, ">= 1.0": VersionUnknown, "": VersionUnknown, "~> 2.0": 0,
	} {
		var constraints constraint.Set
		if allowed != "" {
			constraints = constraint.Set{constraint.Of(constraint.Module, allowed)}
		}
		if o := p.OnRange(a, constraints); o == nil && want != 0 || o != nil && o.Kind != want {
			t.Errorf("%q: %v", allowed, o)
		}
	}
}

func TestAReleaseIsOldEnoughFromTheMomentThatIsNamed(t *testing.T) {
	age, err := ParseAge("1w")
	a, published := module(t, "acme/net/aws"), time.Date(2026, 6, 1, 23, 30, 0, 0, time.FixedZone("", -3600))
	const want = "acme/net/aws 1.0.0 was published on 2026-06-02 by its publisher's own date, " +
		"and is too new until 2026-06-09 00:30 UTC"
	if o := age.On(a, "1.0.0", published, published.AddDate(0, 0, 7).Add(-time.Second)); err != nil ||
		fmt.Sprint(o) != want {
		t.Errorf("%v (%v)", o, err)
	}
	if o := age.On(a, "1.0.0", published, published.AddDate(0, 0, 7)); o != nil {
		t.Error(o)
	}
}

func TestTheStricterPolicyIsInForce(t *testing.T) {
	a, v := module(t, "acme/net/aws"), constraint.Version{Major: 1}
	strict := *denying(t, "acme/net/aws", "1.0.0")
	strict.Modules, strict.MinimumAge = new(List), Age(day)
	for _, f := range []*InForce{{Own: strict}, {Base: strict}, {Own: strict, Base: strict}} {
		for _, o := range []*Violation{f.OnSource(a), f.OnVersion(a, v), f.OnRange(a, nil)} {
			if o == nil || o.OfBase != f.Own.IsZero() || f.AgeOf(a) != Age(day) {
				t.Errorf("own policy %v: %+v", !f.Own.IsZero(), o)
			}
		}
	}
}

func TestPassedOverFoldsADenyBlock(t *testing.T) {
	a, p, now := module(t, "acme/net/aws"), denying(t, "acme/net/aws", "< 4.0"),
		time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC)
	violations := []*Violation{Age(day).On(a, "4.0.0", now, now)}
	for major := uint64(3); major > 0; major-- {
		violations = append(violations, p.OnVersion(a, constraint.Version{Major: major}))
	}
	if got := PassedOver(violations); !slices.Equal(got, []string{
		violations[0].String(),
		"acme/net/aws 3.0.0 is denied: Broken (and 2 more like it)",
	}) {
		t.Errorf("%q", got)
	}
}

func TestDenyingAFolder(t *testing.T) {
	for _, written := range []string{"hashicorp/aws//x", "h.io/a//", "h.io/a//x/", "h.io/a//../x", "h.io/a//x?ref=v1"} {
		if _, err := ParseDenied(written); err == nil {
			t.Errorf("%s is accepted", written)
		}
	}
	denying := func(written string) *Policy {
		p, err := ParseDenied(written)
		if err != nil {
			t.Fatal(err)
		}
		return &Policy{Denials: []Denial{{Pattern: p}}}
	}
	for _, c := range []struct {
		was, now string
		loosens  bool
	}{
		{"h.io/a", "h.io/a//dns", true},
		{"h.io/a", "h.io/a//**", true},
		{"h.io/a//dns", "h.io/a//net", true},
		{"h.io/a//**", "h.io/a//*", true},
		{"h.io/a//dns", "h.io/a", false},
		{"h.io/a//dns", "https://h.io/a.git//*", false},
		{"h.io/a//**", "h.io/a//**", false},
	} {
		if got := denying(c.now).Loosenings(denying(c.was)); len(got) > 0 != c.loosens {
			t.Errorf("from %s to %s: got %v", c.was, c.now, got)
		}
	}
}
