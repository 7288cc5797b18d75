package shape

import (
	"testing"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

func parse(t *testing.T, src string) hcl.Expression {
	t.Helper()
	expr, fault := syntax.ParseExpression(src)
	if fault != nil {
		t.Fatal(fault)
	}
	return expr
}

func TestAddressOf(t *testing.T) {
	for src, want := range map[string]Address{
		`a.b`:                    {Resource: "a.b", Text: "a.b", kind: aResource},
		`data.a.b[0]`:            {Resource: "a.b", Text: "data.a.b[0]", kind: aDataSource, keys: withKeys},
		`resource.a.b`:           {Resource: "a.b", Text: "resource.a.b", kind: aResource, prefixed: true},
		`module.m["k"]`:          {InChild: true, Text: `module.m["k"]`, kind: aModule, keys: withKeys},
		`module.m[each.key].a.b`: {Resource: "a.b", InChild: true, kind: aResource, keys: withComputedKeys},
		`a.b[1.5]`:               {Resource: "a.b", Text: "a.b[1.5]", kind: aResource, keys: withKeys, badKey: true},
	} {
		if got, ok := AddressOf(parse(t, src)); !ok || got != want {
			t.Errorf("%s: got %+v, want %+v", src, got, want)
		}
	}
	for _, src := range []string{`a`, `a.b.c`, `a[0].b`, `a.b[0][1]`, `"a.b"`, `f(a.b)`} {
		if got, ok := AddressOf(parse(t, src)); ok {
			t.Errorf("%s is taken for %+v", src, got)
		}
	}
}

func TestProviderRefOf(t *testing.T) {
	for src, want := range map[string]ProviderRef{
		`aws`:              {Name: "aws"},
		`null`:             {Name: "null"},
		`"aws.eu"`:         {Name: "aws", Alias: "eu"},
		`aws.eu[each.key]`: {Name: "aws", Alias: "eu", Keyed: true},
		`aws[0]`:           {},
		`aws.eu.west`:      {},
	} {
		if got, ok := ProviderRefOf(parse(t, src)); got != want || ok != (want.Name != "") {
			t.Errorf("%s: got %+v, want %+v", src, got, want)
		}
	}
}

func TestDependency(t *testing.T) {
	for src, want := range map[string]string{
		`"a"`: "", `"${var.a.b}"`: "var.a", `upper(lower("a"))`: "upper()", `upper(local.a)`: "local.a",
	} {
		if got := Dependency(parse(t, src)); got != want {
			t.Errorf("%s: got %q, want %q", src, got, want)
		}
	}
}
