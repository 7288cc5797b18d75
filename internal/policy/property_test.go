package policy

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestMain(m *testing.M) {
	// The seed is fixed, so that a failure is never a matter of luck. The command line can still choose other settings.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func oneOf(t *rapid.T, choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }

// place is a host and a path, drawn from so few names that patterns often match.
type place struct {
	host  string
	parts []string
}

func drawParts(t *rapid.T, count int, more ...string) (parts []string) {
	for range count {
		parts = append(parts, oneOf(t, append(more, "team", "team-x", "net")...))
	}
	return parts
}

func inAnyCase(t *rapid.T, text string) string {
	return oneOf(t, text, strings.ToUpper(text), strings.ToUpper(text[:1])+text[1:])
}

func spellGit(t *rapid.T, p place) string {
	var parts []string
	for _, part := range p.parts {
		parts = append(parts, inAnyCase(t, part))
	}
	plain := strings.Join(parts, "/")
	end := oneOf(t, "", "//modules/net", "//team/../net") + oneOf(t, "", "?ref=v1.0.0", "?depth=1&ref=team/net")
	host := inAnyCase(t, p.host) + oneOf(t, "", ".")
	name := oneOf(t, plain, "./"+plain, "other/../"+plain, fmt.Sprintf("%%%x%s", plain[0], plain[1:]))
	name += oneOf(t, "", ".git", ".GIT", "/.git")
	spellings := []string{
		"git::" + oneOf(t, "https", "http") + "://" + oneOf(t, "", "ci@", "ci:token@", "git.example.com@") + host +
			oneOf(t, "", ":443", ":8443") + "/" + name,
		"git::ssh://" + oneOf(t, "", "git@", "me@") + host + oneOf(t, "", ":22", ":2222") + "/" + name,
		oneOf(t, "", "git::") + "git@" + host + oneOf(t, ":", ":/") + name,
		"git://" + host + "/" + name,
	}
	if p.host == "github.com" {
		spellings = append(spellings, "github.com/"+plain+oneOf(t, "", ".git", "/modules"))
	}
	return oneOf(t, spellings...) + end
}

// matchesParts is the meaning of a pattern's path, written without the library that the package uses.
func matchesParts(pattern, parts []string) bool {
	switch {
	case len(pattern) == 0:
		return len(parts) == 0
	case pattern[0] == "**":
		return matchesParts(pattern[1:], parts) || len(parts) > 0 && matchesParts(pattern, parts[1:])
	case len(parts) == 0:
		return false
	}
	start, wild := strings.CutSuffix(pattern[0], "*")
	return (parts[0] == start || wild && strings.HasPrefix(parts[0], start)) && matchesParts(pattern[1:], parts[1:])
}

// agree requires that a pattern allows and denies each address, or does so for none.
func agree(t *rapid.T, pattern string, scope Scope, want bool, addresses ...Address) {
	list := listOf(t, pattern, scope)
	p := Policy{Providers: list, Modules: list, Denials: []Denial{{Pattern: list.Patterns[0]}}}
	for _, a := range addresses {
		if allowed, denied := p.OnSource(a) == nil, p.OnRange(a, nil) != nil; allowed != want || denied != want {
			t.Fatalf("%s on %+v: allowed %v, denied %v, want %v", pattern, a, allowed, denied, want)
		}
	}
}

func TestAllSpellingsOfARepositoryGetOneAnswer(t *testing.T) {
	answers := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		draw := func(more ...string) place {
			if host := oneOf(t, "git.example.com", "github.com"); host != "github.com" {
				return place{host, drawParts(t, rapid.IntRange(1, 3).Draw(t, "depth"), more...)}
			}
			return place{"github.com", drawParts(t, 2, more...)}
		}
		repository, covered := draw(), draw("*", "team*")
		if rapid.Bool().Draw(t, "open") {
			covered.parts[len(covered.parts)-1] = "**"
		}
		name := inAnyCase(t, strings.Join(covered.parts, "/"))
		pattern := oneOf(t, covered.host+"/"+name, "git::https://"+covered.host+":443/"+name,
			"git@"+covered.host+":"+name)
		want := covered.host == repository.host && matchesParts(covered.parts, repository.parts)
		one, other := module(t, spellGit(t, repository)), module(t, spellGit(t, repository))
		answers[want]++
		if one != other {
			t.Fatalf("two addresses: %+v and %+v", one, other)
		}
		agree(t, pattern, Modules, want, one)
	})
	if answers[true] == 0 || answers[false] == 0 {
		t.Errorf("only one answer came up: %v", answers)
	}
}

func TestAllSpellingsOfARegistryAddressGetOneAnswer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hosts := []string{"", "private.example.com/"}
		parts, covered, host, coveredHost := drawParts(t, 2), drawParts(t, 2, "*", "team*"), oneOf(t, hosts...),
			oneOf(t, hosts...)
		spell := func() string {
			shown := host
			if host == "" {
				shown = oneOf(t, "", "registry.terraform.io/", "Registry.OpenTofu.org/", "registry.terraform.io:443/")
			} else if rapid.Bool().Draw(t, "port") {
				shown = "PRIVATE.example.com:8443/"
			}
			return shown + inAnyCase(t, parts[0]) + "/" + inAnyCase(t, parts[1])
		}
		pattern, want := coveredHost+strings.Join(covered, "/"), host == coveredHost && matchesParts(covered, parts)
		agree(t, pattern, Providers, want, providerAt(t, spell(), lockfile.Terraform),
			providerAt(t, spell(), lockfile.OpenTofu))
		agree(t, pattern+"/*", Modules, want, module(t, spell()+"/aws"), module(t, spell()+"/aws//modules/x"))
	})
}

func FuzzParsePattern(f *testing.F) {
	for _, seed := range []string{
		"hashicorp/*", "*/*/*", "**", "terraform-aws-modules/*/*", "git.example.com/platform/**", "*.example.com",
		"git@github.com:a/b.git",
		"git::ssh://git@forge:22/a/**/b", "tfr:///a/b/c", "[::1]:80/a", "bücher.example/ü", "a/[", "h.io/a//b?ref=c",
		"dev.azure.com/a/b/_git/c",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		for _, scope := range []Scope{Providers, Modules, Anything} {
			p, err := ParsePattern(written, scope)
			if err != nil {
				continue
			}
			// A pattern that is taken must match something, and a change that keeps it must loosen nothing.
			if !p.isWithin(p.Matches) {
				t.Errorf("%q (%q, %q) does not match its own examples", written, p.host, p.path)
			}
			if p.host == "" && p.Matches(Address{Host: "example.com", Path: p.path}) {
				t.Errorf("%q has no host, and matches a private one", written)
			}
			if slices.ContainsFunc(strings.Split(p.path, "/"), func(part string) bool {
				return part == "" || part == ".."
			}) {
				t.Errorf("%q has the path %q", written, p.path)
			}
		}
	})
}

func FuzzOfModule(f *testing.F) {
	for _, seed := range []string{
		"a/b/c", "git@h.io:a/b.git//c?ref=d", "git::ssh://u%2F@H.io.:22/a/../b.git/", "https://[::1]/a.zip",
		"git::a::b", "github.com/a/../b",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		s, err := source.Parse(written, lockfile.OpenTofu)
		a, remote := OfModule(s)
		if err != nil || !remote {
			return
		}
		if o := (&Policy{Modules: new(List)}).OnSource(a); o == nil || o.String() == "" || o.Remedy() == "" {
			t.Errorf("%q passes an empty list", written)
		}
		if p, err := ParsePattern(a.asPattern(), Modules); err == nil && !a.ambiguous && !p.Matches(a) {
			t.Errorf("%q is not allowed by %q, which its remedy offers", written, p)
		}
	})
}
