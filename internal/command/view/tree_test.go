package view

import "testing"

func TestTree(t *testing.T) {
	const floating = "module \"net\" {\n  source = \"acme/net/aws\"\n  version = \"~> 1.0\"\n}\n"
	for _, c := range []struct {
		name  string
		given files
		want  string
	}{
		{"a module that is called twice is drawn once", files{
			"main.tf":   backend + needs("~> 1.0") + call("one", "./m") + call("two", "./m"),
			"m/main.tf": call("leaf", "../n"),
			"n/main.tf": `terraform { required_version = ">= 1.5" }` + "\n" + needs("1.1.0"),
		}, `
.
│ needs acme/a ~> 1.0
├── module.one  ./m
│   └── module.leaf  ../n
│         needs terraform >= 1.5; acme/a 1.1.0
└── module.two  ./m  (shown above)`},
		{"remote modules that are not installed", files{
			"main.tf": backend + floating + call("repo", "git::https://example.com/m.git?ref=v1.2.0"),
		}, `
.
├── module.net  acme/net/aws ~> 1.0  (range, not seen)
└── module.repo  git::https://example.com/m.git?ref=v1.2.0  (tag, not seen)`},
		{"an installed module", files{
			"main.tf":                        backend + floating,
			".terraform/modules/net/main.tf": needs(">= 1.0"),
			".terraform/modules/modules.json": `{"Modules": [{"Key": "net", "Source": ` +
				`"registry.terraform.io/acme/net/aws", "Version": "1.4.0", "Dir": ".terraform/modules/net"}]}`,
		}, `
.
└── module.net  acme/net/aws ~> 1.0  (range, 1.4.0 installed)
      needs acme/a >= 1.0`},
		{"a library, and a root with a syntax error",
			files{"lib/main.tf": needs("1.0.0"), "prod/main.tf": backend, "prod/bad.tf": "module {"}, `
prod
  has errors, which lockaudit check explains

lib  (library)
  needs acme/a 1.0.0`},
	} {
		t.Run(c.name, func(t *testing.T) { checkDrawn(t, TreeOf(rootsOf(t, c.given)).Draw, c.want) })
	}
}
