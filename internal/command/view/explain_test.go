package view

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestExplain(t *testing.T) {
	for _, c := range []struct {
		constraint string
		places     []Place
		tried      []string
		usable     bool
		want       string
	}{
		{"~> 1.2", Places, []string{"1.1.0", "1.9.0", "2.0.0"}, true, `
"~> 1.2"
  AS         ADMITS              1.1.0   1.9.0   2.0.0
  provider   >= 1.2.0, < 2.0.0   no      yes     no
  module     >= 1.2.0, < 2.0.0   no      yes     no
  engine     >= 1.2.0, < 2.0.0   no      yes     no`},
		{"~> 1", Places, []string{"2.0.0"}, true, `
"~> 1"
  AS         ADMITS              2.0.0
  provider   >= 1.0.0, < 2.0.0   no
  module     >= 1.0.0            yes
  engine     >= 1.0.0            yes

The dialects differ: providers are read by one library, modules and required_version by another.
trap (module, engine): ~> with one number has no ceiling here, unlike for a provider
  perhaps: "~> 1.0"`},
		{"> 2.0.0, < 1.0.0", []Place{InProvider}, nil, false, `
"> 2.0.0, < 1.0.0"
  AS         ADMITS
  provider   nothing`},
		{"^1.2", []Place{InProvider, InEngine}, nil, false, `
"^1.2"
  AS         ADMITS
  provider   (invalid)
  engine     (invalid)

invalid: ^ is npm's operator
  perhaps: ">= 1.2.0, < 2.0.0"`},
	} {
		t.Run(c.constraint, func(t *testing.T) {
			e, err := Explain(c.constraint, c.places, lockfile.Terraform, c.tried)
			must(t, err)
			checkDrawn(t, e.Draw, c.want)
			if e.Usable() != c.usable {
				t.Errorf("Usable is %t", e.Usable())
			}
		})
	}
}

func TestExplainWithPublishedVersions(t *testing.T) {
	published := versions(t, "1.0.0", "1.2.0", "1.3.0", "2.0.0", "3.0.0-rc1")
	for _, c := range []struct {
		constraint string
		usable     bool
		want       string
	}{
		{"~> 1.2", true, `
"~> 1.2"
  AS         ADMITS
  provider   >= 1.2.0, < 2.0.0

It admits 2 of the 5 published versions of acme/a. The newest release is 2.0.0.
  1.2.0, 1.3.0
init -upgrade would select 1.3.0.`},
		{"~> 4.0", false, `
"~> 4.0"
  AS         ADMITS
  provider   >= 4.0.0, < 5.0.0

It admits 0 of the 5 published versions of acme/a. The newest release is 2.0.0.`},
	} {
		e, err := Explain(c.constraint, []Place{InProvider}, lockfile.Terraform, nil)
		must(t, err)
		e.Published = PublishedOf("acme/a", published, constraint.Set{constraint.Of(constraint.Provider, c.constraint)})
		checkDrawn(t, e.Draw, c.want)
		if e.Usable() != c.usable {
			t.Errorf("%s: Usable is %t", c.constraint, e.Usable())
		}
	}
}
