package view

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

const legend = "\n\n[ ] included   ( ) excluded   x excluded by !=   | one version   The axis is in order, not " +
	"to scale."

func lockedAt(version string) string {
	return `provider "registry.terraform.io/acme/a" { version = "` + version + `" }`
}

func TestWhyProvider(t *testing.T) {
	for _, c := range []struct {
		name  string
		given files
		want  string
	}{
		{"a module excludes the locked version", files{
			"main.tf":     needs(">= 1.0") + call("m", "./m"),
			"m/main.tf":   needs("< 2.0"),
			lockfile.Name: lockedAt("2.1.0"),
		}, `
acme/a in .
                                      1.0.0  2.0.0  2.1.0
  main.tf:3     >= 1.0                [=================>
  m/main.tf:3   < 2.0               <========)                   via module.m
  left          >= 1.0.0, < 2.0.0     [======)
  locked        2.1.0                               ^ excluded`},
		{"roots with the same constraints share a picture, whatever their versions", files{
			"m/main.tf":   needs("~> 1.0"),
			"dev/main.tf": call("m", "../m"), "dev/" + lockfile.Name: lockedAt("1.1.0"),
			"prod/main.tf": call("m", "../m"), "prod/" + lockfile.Name: lockedAt("1.0.0"),
			"test/main.tf": call("m", "../m"), "test/" + lockfile.Name: lockedAt("1.1.0"),
		}, `
acme/a in dev, prod, test
                                      1.0.0  1.1.0  2.0.0
  m/main.tf:3   ~> 1.0                [=============)       via module.m
  left          >= 1.0.0, < 2.0.0     [=============)
  locked        1.0.0                 ^                     in prod
  locked        1.1.0                        ^              in dev, test`},
		{"a conflict, no lock file and an unseen module", files{
			"main.tf":   needs("1.0.0") + backend + call("m", "./m") + call("net", "acme/net/aws"),
			"m/main.tf": needs("2.0.0"),
		}, `
acme/a in .
                            1.0.0  2.0.0
  main.tf:3     1.0.0       |
  m/main.tf:3   2.0.0              |       via module.m
  left          nothing
  locked        no
  Part of the graph was not seen, so there may be more constraints.`},
	} {
		t.Run(c.name, func(t *testing.T) {
			why := WhyProvider(rootsOf(t, c.given), "a")
			checkDrawn(t, why.Draw, c.want+legend)
		})
	}
}

func TestWhyRefusesAnUnknownWord(t *testing.T) {
	_, err := WhyModule(rootsOf(t, files{"main.tf": needs("1.0.0")}), "engin")
	if want := `no root that could be seen uses "engin": did you mean engine?`; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func asItIs(r *facts.Root, _ constraint.Version) *modules.Graph { return r.Graph }

func TestWhyEngine(t *testing.T) {
	roots := rootsOf(t, files{"main.tf": `terraform { required_version = ">= 1.5, < 1.16" }` + "\n" + backend})
	releases := map[lockfile.Engine][]constraint.Version{
		lockfile.Terraform: versions(t, "1.4.0", "1.5.7", "1.15.5", "1.16.0", "1.17.0-beta1"),
	}
	checkDrawn(t, WhyEngine(roots, releases, asItIs).Draw, `
Terraform in .
                                          1.5.0   1.15.0  1.16.0
  main.tf:1        >= 1.5, < 1.16         [===============)
  left             >= 1.5.0, < 1.16.0     [===============)
  in use           1.15.0                         ^
  min-required     1.5.7
  latest-allowed   1.15.5
  newest           1.16.0`+legend)
}

func TestWhyFoldsManyRootsAndPutsExcludedVersionsFirst(t *testing.T) {
	given := files{}
	for n := range 60 {
		dir := fmt.Sprintf("app%02d/", n)
		given[dir+"main.tf"], given[dir+lockfile.Name] = needs(fmt.Sprintf(">= 1.%d", n%10)), lockedAt("1.8.0")
	}
	why := WhyProvider(rootsOf(t, given), "a")
	page := new(screen.Page)
	why.Draw(page)
	got := page.String()
	if strings.Count(got, "\n") > 40 || !strings.HasPrefix(got, "acme/a in app09, app19, app29 and 3 more\n") ||
		!strings.Contains(got, "and 5 more lines") || !strings.Contains(got, "and 36 more roots, with 6 other sets") {
		t.Error(got)
	}
	why.ShowAll()
	page = new(screen.Page)
	why.Draw(page)
	if strings.Count(page.String(), "/main.tf:") != 60 {
		t.Error(page.String())
	}
}
