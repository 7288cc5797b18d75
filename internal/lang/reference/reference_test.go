package reference

import (
	"strings"
	"testing"
)

// outputsIn lists the outputs that a file is sure to read.
func outputsIn(src string, isJSON bool, of Repetition) string {
	var names []string
	for _, r := range In("main.tf", []byte(src), isJSON, false).InOrder() {
		if name := r.Output(of); name != "" {
			names = append(names, r.Call+":"+name)
		}
	}
	return strings.Join(names, " ")
}

func TestExpressions(t *testing.T) {
	for _, c := range []struct {
		expr   string
		of     Repetition
		isRead bool
	}{
		{`module.m.a`, Single, true},
		{`module.m.a.b[0]`, Single, true},
		{`module.m["a"]`, Single, true},
		{`module.m[*].a`, Single, true},
		{`"x${module.m.a}"`, Single, true},
		{`coalesce(1, module.m.a)`, Single, true},
		{`module.m.a ? 1 : 2`, Single, true},
		{`[for module in module.m.a : module.m.b]`, Single, true},
		{`module.m.a[var.key]`, Single, true},
		{`module.m[0].a`, Count, true},
		{`module.m.0.a`, Count, true},
		{`module.m[*].a`, Count, true},
		{`module.m.*.a`, Count, true},
		{`module.m["key"].a`, ForEach, true},
		{`module.m.key.a`, ForEach, true},
		{`module.m[each.key].a`, ForEach, true},
		{`module.m[count.index].a.b`, Count, true},

		{`module.m`, Single, false},
		{`"module.m.a"`, Single, false},
		{`"$${module.m.a}"`, Single, false},
		{`local.module.m.a`, Single, false},
		{`module.m[var.key]`, Single, false},
		{`try(module.m.a, null)`, Single, false},
		{`core::can(lower(module.m.a))`, Single, false},
		{`var.on ? module.m.a : null`, Single, false},
		{`module.m.a && false`, Single, false},
		{`"%{ if var.on }${module.m.a}%{ endif }"`, Single, false},
		{`{ for k, module in var.all : module.m.a => module.m.a if module.m.a }`, Single, false},
		{`module.m[0]`, Count, false},
		{`module.m.a`, ForEach, false},
		{`module.m[*].a`, ForEach, false},
		{`module.m[var.key].a`, Single, false},
		{`module.m[0][var.key].a`, Count, false},
		{`module.m[each.key][var.key]`, ForEach, false},
	} {
		got := outputsIn("locals {\n  x = "+c.expr+"\n}\n", false, c.of)
		if (got == "module.m:a") != c.isRead || !c.isRead && got != "" {
			t.Errorf("%s: got %q", c.expr, got)
		}
	}
}

func TestBlocks(t *testing.T) {
	dynamic := func(header, forEach string) string {
		return "resource \"a\" \"b\" {\ndynamic " + header + "\nfor_each = " + forEach +
			"\ncontent { x = module.m.a }\n}\n}"
	}
	for src, want := range map[string]string{
		"resource \"a\" \"b\" {\nrule { x = module.m.a }\n}":               "module.m:a",
		"module \"n\" {\nx = module.m.a\ndepends_on = [module.m.b]\n}":     "module.m:a",
		"moved {\nfrom = module.m.a.b\nto = module.m.a.c\n}":               "",
		"import {\nto = module.m.b.c\nid = module.m.a\n}":                  "module.m:a",
		"locals { to = module.m.a }":                                       "module.m:a",
		"variable \"v\" {\nvalidation { condition = module.m.a }\n}":       "module.m:a",
		"locals { x = module.m.a ":                                         "",
		dynamic(`"rule" {`, "var.rules"):                                   "module.m:a",
		dynamic(`"rule" {`, "[1]"):                                         "module.m:a",
		dynamic(`"rule" {`, "[]"):                                          "",
		dynamic(`"module" {`, "var.rules"):                                 "",
		dynamic("\"rule\" {\niterator = module", "[var.rule, module.m.b]"): "module.m:b",
	} {
		if got := outputsIn(src, false, Single); got != want {
			t.Errorf("%s\ngot %q, want %q", src, got, want)
		}
	}
}

func TestJSON(t *testing.T) {
	const src = `{
	  "//": "${module.m.comment}",
	  "locals": {"a": ["${module.m.a}", {"b": "x${module.n.b}"}], "c": "${try(module.m.c, 1)}", "d": "module.m.d"},
	  "variable": {"v": {"default": "${module.m.f}"}},
	  "resource": {"a": {"b": {"description": "${module.m.g}"}}},
	  "output": {"o": {"value": null, "description": "${module.m.e}"}}
	}`
	if got := outputsIn(src, true, Single); got != "module.m:a module.n:b module.m:g" {
		t.Errorf("got %q", got)
	}
}
