package vet_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/gather/vet"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/lockfile"
)

type files = gathertest.Files

var need, locked, call = gathertest.Need, gathertest.Lock, gathertest.Call

const (
	onlyAcme   = "policy {\nallow_providers = [\"acme/*\"]\nallow_modules = [\"acme/*/*\"]\n}\n"
	weekOld    = "policy { minimum_release_age = \"7d\" }\n"
	denyNull   = "deny \"hashicorp/null\" {\nversions = \"3.2.1\"\nreason = \"broken\"\n}\n"
	denyModule = "deny \"acme/net/aws\" {\nversions = \">= 1.2, < 1.3\"\nreason = \"broken\"\n}\n"
	denyRepo   = "deny \"example.com/net\" {\nversions = \">= 1.2, < 1.3\"\nreason = \"broken\"\n}\n"
	denyDNS    = "deny \"example.com/mono//dns\" {\nversions = \"1.2.0\"\nreason = \"broken\"\n}\n"
	mono       = "git::https://example.com/mono.git"
	dnsDenied  = "example.com/mono//dns 1.2.0 is denied: broken"
	repository = "git::https://example.com/net.git?ref="
)

// lockedNull is a root that has locked hashicorp/null at a version.
func lockedNull(version string) files {
	return files{"main.tf": need("null", "~> 3.2"), lockfile.Name: locked("null", version)}
}

func calling(source string, lines ...string) files {
	return files{"main.tf": call("a", source, lines...)}
}

func ignoreBlock(rule string, lines ...string) string {
	return "ignore \"" + rule + "\" {\nreason = \"agreed\"\n" + strings.Join(lines, "\n") + "\n}\n"
}

func describe(r *facts.Root) string {
	var found []string
	for _, v := range r.Violations {
		if v.Ignored {
			found = append(found, "ignored")
		} else {
			found = append(found, v.String())
		}
	}
	return strings.Join(found, "; ")
}

func TestRoot(t *testing.T) {
	const (
		notAllowed = "other/net/aws is not in allow_modules"
		comment    = "# lockaudit:ignore source-not-allowed agreed\n"
		unknownAge = "the age of hashicorp/null 3.2.1 is not known, since dates need the network"
	)
	nested := func(before string) files {
		return files{"main.tf": before + call("m", "./m"), "m/main.tf": call("a", "other/net/aws")}
	}
	for name, c := range map[string]struct {
		settings string
		files    files
		want     string
	}{
		"no policy":                      {"", lockedNull("3.2.1"), ""},
		"a provider that is not allowed": {onlyAcme, lockedNull("3.2.1"), "hashicorp/null is not in allow_providers"},
		"an entry that nothing needs":    {onlyAcme, files{"main.tf": "", lockfile.Name: locked("null", "3.2.1")}, ""},
		"a module that is allowed":       {onlyAcme, calling("acme/net/aws"), ""},
		"a module that is not":           {onlyAcme, nested(""), notAllowed},
		"a rule that is off":             {onlyAcme + `rule "source-not-allowed" { severity = "off" }`, nested(""), ""},

		"a denied provider": {denyNull, lockedNull("3.2.1"), "hashicorp/null 3.2.1 is denied: broken"},
		"another version":   {denyNull, lockedNull("3.2.2"), ""},
		"a denied module": {
			denyModule, calling("acme/net/aws", `version = "1.2.5"`), "acme/net/aws 1.2.5 is denied: broken",
		},
		"a range that may be denied": {
			denyModule, calling("acme/net/aws", `version = "~> 1.0"`),
			"the version of acme/net/aws is not known, and >= 1.2, < 1.3 is denied",
		},
		"a range that cannot be": {denyModule, calling("acme/net/aws", `version = "~> 2.0"`), ""},
		"a denied tag":           {denyRepo, calling(repository + "v1.2.0"), "example.com/net 1.2.0 is denied: broken"},
		"a tag that moves over denied versions": {
			denyRepo, calling(repository + "v1"),
			"the version of example.com/net is not known, and >= 1.2, < 1.3 is denied",
		},
		"a tag that moves above them": {denyRepo, calling(repository + "v2"), ""},

		"a denied folder":            {denyDNS, calling(mono + "//dns?ref=v1.2.0"), dnsDenied},
		"a denied series":            {denyDNS, calling(mono + "//modules/zones?ref=dns-v1.2.0"), dnsDenied},
		"a series with no folder":    {denyDNS, calling(mono + "?ref=dns/v1.2.0"), dnsDenied},
		"another series":             {denyDNS, calling(mono + "//net?ref=net/v1.2.0"), ""},
		"a commit in another folder": {denyDNS, calling(mono + "//net?ref=0a1b2c3"), ""},
		"a commit that may be of the series": {
			denyDNS, calling(mono + "//modules/dns?ref=0a1b2c3"),
			"the version of example.com/mono//dns is not known, and 1.2.0 is denied",
		},
		"a series of a denied repository": {
			denyDNS + denyRepo, calling(repository + "dns/v1.2.0"), "example.com/net 1.2.0 is denied: broken",
		},
		"a version that starts with a year": {
			strings.Replace(denyDNS, "1.2.0", "2024.3.1", 1), calling(mono + "?ref=dns/2024.03.01"),
			"example.com/mono//dns 2024.3.1 is denied: broken",
		},

		"an age offline": {weekOld, lockedNull("3.2.1"), unknownAge},
		"no age for what is denied": {
			weekOld + denyNull, lockedNull("3.2.1"), "hashicorp/null 3.2.1 is denied: broken",
		},
		"the age of a repository": {
			weekOld, calling(repository + "v1.2.0"),
			"the age of example.com/net v1.2.0 is not known, " +
				"since only a public registry has dates that can be trusted",
		},

		"an ignore block":      {onlyAcme + ignoreBlock("source-not-allowed"), nested(""), "ignored"},
		"one for the file":     {onlyAcme + ignoreBlock("source-not-allowed", `paths = ["m"]`), nested(""), "ignored"},
		"one for other paths":  {onlyAcme + ignoreBlock("source-not-allowed", `paths = ["x"]`), nested(""), notAllowed},
		"one for another rule": {onlyAcme + ignoreBlock("version-denied"), nested(""), notAllowed},
		"one that has expired": {
			onlyAcme + ignoreBlock("source-not-allowed", `expires = "2020-01-01"`), nested(""), notAllowed,
		},
		"a comment on the call":          {onlyAcme, files{"main.tf": comment + call("a", "other/net/aws")}, "ignored"},
		"a comment on the call above it": {onlyAcme, nested(comment), "ignored"},
		"a comment in a downloaded module": {onlyAcme, files{
			"main.tf":                      call("m", "acme/m/aws"),
			".terraform/modules/m/main.tf": comment + call("a", "other/net/aws"),
			".terraform/modules/modules.json": `{"Modules": [
				{"Key": "m", "Source": "acme/m/aws", "Version": "1.0.0", "Dir": ".terraform/modules/m"}]}`,
		}, notAllowed},
	} {
		c.files[config.Name] = c.settings
		if got := describe(c.files.Root(t)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func parse(t *testing.T, settings string) *config.Config {
	t.Helper()
	c, err := config.Parse(config.Name, "repo/"+config.Name, []byte(settings), rules.Names())
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// newVetter returns an offline vetter with no cache.
func newVetter(t *testing.T, settings string) *vet.Vetter {
	ws := files{}.Open(t, gathertest.Options()).Workspace
	return vet.New(ws, parse(t, settings), new(registry.ReleaseDates), nil, time.Now())
}

func TestProvider(t *testing.T) {
	r := lockedNull("3.2.0").Root(t)
	version, _ := constraint.ParseVersion("3.2.1")
	for _, c := range []struct{ settings, rule string }{
		{"", ""},
		{onlyAcme + denyNull, "source-not-allowed"},
		{onlyAcme + denyNull + ignoreBlock("source-not-allowed"), "version-denied"},
		{weekOld + denyNull + ignoreBlock("version-denied"), "release-too-new"},
		{denyNull + ignoreBlock("version-denied"), ""},
	} {
		violation, err := newVetter(t, c.settings).Provider(t.Context(), r, r.Providers[0].Address, version)
		rule := ""
		if violation != nil {
			rule = violation.Kind.Rule()
		}
		if err != nil || rule != c.rule {
			t.Errorf("with %s: got %q and %v, want %q", c.settings, rule, err, c.rule)
		}
	}
}

func TestAnIgnoreLetsAModuleBeFetched(t *testing.T) {
	r := calling("other/net/aws").Root(t)
	exception := ignoreBlock("source-not-allowed")
	for settings, ignored := range map[string]bool{onlyAcme: false, onlyAcme + exception: true} {
		v, source := newVetter(t, settings), r.Calls[0].Source
		got := []bool{v.ForbidsFetch(r, source), v.AllowIgnoredCalls(r, r.Graph), v.ForbidsFetch(r, source)}
		if want := []bool{true, ignored, !ignored}; !slices.Equal(got, want) {
			t.Errorf("with %s: barred, released and barred are %v, want %v", settings, got, want)
		}
	}
}

func TestUnderReview(t *testing.T) {
	const unknownAge = "the age of hashicorp/null 3.2.1 is not known, since dates need the network"
	for name, c := range map[string]struct {
		then, now          string // the config file
		wasLocked          string // in this root
		elsewhere          string // in another root at the base
		want               string
		onlyEarlierForbids bool
	}{
		"the change lifts a denial":  {denyNull, "", "3.2.0", "3.2.0", "hashicorp/null 3.2.1 is denied: broken", true},
		"a new release needs an age": {weekOld, weekOld, "3.2.0", "3.2.0", unknownAge, false},
		"the root had the release":   {weekOld, weekOld, "3.2.1", "3.2.0", "", false},
		"another root had it":        {weekOld, weekOld, "3.2.0", "3.2.1", "", false},
	} {
		r, v := lockedNull("3.2.1").Root(t), newVetter(t, c.now)
		r.Before = lockedNull(c.wasLocked).Root(t)
		gate := config.Gate{Head: parse(t, c.now), Base: parse(t, c.then), Defaults: rules.Defaults()}
		locked := func() []lockfile.Entry { return lockedNull(c.elsewhere).Root(t).Lock.File.Entries }
		r = v.Against(vet.Base{Gate: gate, Locked: locked}).Root(t.Context(), r)
		if got := describe(r); got != c.want || got != "" && r.Violations[0].OfBase != c.onlyEarlierForbids {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
