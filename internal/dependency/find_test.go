package dependency

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

func TestAWordNamesOneDependency(t *testing.T) {
	root := gathertest.Files{
		"main.tf": gathertest.Need("aws", "~> 5.0") +
			gathertest.Call("net", "acme/net/aws", `version = "1.0.0"`) +
			gathertest.Call("vpc", "git::https://ci:secret@Git.example.com/acme/infra.git//vpc?ref=v1.0.0") +
			gathertest.Call("dns", "git::ssh://git@git.example.com/acme/infra//dns?ref=v1.0.0") +
			gathertest.Call("zip", "https://example.com/m.zip") +
			gathertest.Call("own", "./own"),
		"own/main.tf": `terraform {
  required_providers {
    a = { source = "acme/dns" }
    b = { source = "other/dns" }
  }
}`,
	}.Root(t)
	const repository = "module git.example.com/acme/infra"
	for word, want := range map[string]string{
		"aws":                                "provider hashicorp/aws",
		"hashicorp/aws":                      "provider hashicorp/aws",
		"engine":                             "engine terraform",
		"terraform":                          "engine terraform",
		"acme/net/aws":                       "module acme/net/aws",
		"registry.terraform.io/ACME/net/aws": "module acme/net/aws",
		"git.example.com/acme/infra":         repository + ", " + repository,
		"git.example.com/acme/infra//vpc":    repository,
		"git@git.example.com:acme/infra.git": repository + ", " + repository,

		"dns": `"dns" fits registry.terraform.io/acme/dns and registry.terraform.io/other/dns: name one of them`,

		"net":   "module acme/net/aws",
		"infra": repository + ", " + repository,

		"engin":             `no root that could be seen uses "engin": did you mean engine?`,
		"example.com/m.zip": `no root that could be seen uses "example.com/m.zip": lockaudit list names what they use`,
	} {
		uses, err := Find(word, []*facts.Root{root})
		var found []string
		for _, u := range uses {
			found = append(found, string(u.Kind)+" "+u.Name)
		}
		if err != nil {
			found = []string{err.Error()}
		}
		if got := strings.Join(found, ", "); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}

func TestSelector(t *testing.T) {
	for _, c := range []struct {
		call, want string
		line       int
	}{
		{gathertest.Call("m", "acme/net/aws", `version = "~> 1.0"`), "~> 1.0", 3},
		{gathertest.Call("m", "acme/net/aws"), "", 2},
		{gathertest.Call("m", "git::https://git.example.com/net?ref=main"), "main", 2},
	} {
		got, at := facts.Selector(gathertest.Files{"main.tf": c.call}.Root(t).Calls[0].Call)
		if got != c.want || at.Line != c.line {
			t.Errorf("%s: got %q at line %d", c.call, got, at.Line)
		}
	}
}

func TestSeriesAndShortNames(t *testing.T) {
	const mono = "git::https://h.io/mono.git"
	root := gathertest.Files{"main.tf": gathertest.Need("aws", "~> 5.0") +
		gathertest.Call("net", mono+"//modules/net?ref=net-v1.0.0") +
		gathertest.Call("peering", mono+"//modules/peering?ref=refs/tags/net-v1.1.0") +
		gathertest.Call("bare", mono+"?ref=net-v1.0.0") +
		gathertest.Call("plain", mono+"//net?ref=v1.0.0") +
		gathertest.Call("dns", mono+"//dns?ref=dns/v1.0.0") +
		gathertest.Call("branch", mono+"//dns?ref=main") +
		gathertest.Call("aws", mono+"//aws?ref=aws/v1.0.0") +
		gathertest.Call("eks", "acme/eks/aws") +
		gathertest.Call("rds", "github.com/acme/terraform-aws-rds?ref=v1.0.0") +
		gathertest.Call("vpc", "acme/vpc/aws") +
		gathertest.Call("vpc2", mono+"//vpc?ref=vpc@1.0.0"),
	}.Root(t)
	const all = "aws bare branch dns net peering plain vpc2"
	for word, want := range map[string]string{
		"h.io/mono":              all,
		"mono":                   all,
		"h.io/mono//net":         "bare net peering",
		"git@h.io:mono.git//net": "bare net peering",
		"net":                    "bare net peering",
		"peering":                "bare net peering",
		"h.io/mono//modules/net": "net",
		"h.io/mono//.":           "plain",
		"h.io/mono//dns":         "branch dns",
		"EKS":                    "eks",
		"rds":                    "rds",
		"terraform-aws-rds":      "rds",
		"aws":                    "hashicorp/aws",
		"aws//x":                 `no root that could be seen uses "aws//x": lockaudit list names what they use`,
		"vpc":                    `"vpc" fits h.io/mono//vpc and registry.terraform.io/acme/vpc/aws: name one of them`,
		"ekss":                   `no root that could be seen uses "ekss": did you mean eks?`,
	} {
		uses, err := Find(word, []*facts.Root{root})
		var found []string
		for _, u := range uses {
			if u.Call == nil {
				found = append(found, u.Name)
			} else {
				found = append(found, strings.TrimPrefix(u.Call.Name, "module."))
			}
		}
		if err != nil {
			found = []string{err.Error()}
		}
		if got := strings.Join(text.Distinct(found), " "); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
