package modules_test

import (
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/modules"
)

const stackFile = "root/a.tfcomponent.hcl"

func stackGraph(all files) *modules.Graph {
	loader := loaderOf(all)
	return loader.StackGraph(loader.Stack("root"), terraform)
}

func TestStackGraph(t *testing.T) {
	const component = `component "a" { source = "../a" }`
	for _, c := range []struct {
		name  string
		files files
		want  []string
	}{
		{
			"a component, whose tests are not read",
			files{stackFile: component, "a/main.tf": call("b", `"./b"`), "a/b/main.tf": "", "a/x.tftest.hcl": "{"},
			[]string{"component.a in a", "component.a.module.b in a/b"},
		},
		{
			"JSON", files{"root/a.tfcomponent.json": `{"component": {"a": {"source": "../a"}}}`, "a/main.tf": ""},
			[]string{"component.a in a"},
		},
		{"the beta", files{"root/a.tfstack.hcl": component, "a/main.tf": ""}, []string{"component.a in a"}},
		{"the beta beside newer files", files{"root/a.tfstack.hcl": component, stackFile: ""}, nil},
		{"a remote component, which adds no provider", files{stackFile: `component "a" { source = "a/b/c" }`}, nil},
		{
			"a remote stack", files{stackFile: `stack "a" { source = "app.terraform.io/acme/a" }`},
			[]string{"gap: stack.a is a remote stack, which may require providers"},
		},
		{
			"a cycle",
			files{
				stackFile:                  `stack "a" { source = "./a" }`,
				"root/a/a.tfcomponent.hcl": `stack "b" { source = "../" }`,
			},
			[]string{"stack.a in root/a", "fault: stack.b embeds ../, which leads back to this block"},
		},
		{
			"no version", files{stackFile: `required_providers { aws = { source = "hashicorp/aws" } }`},
			[]string{"fault: the requirement for aws has no version, which a Stack must give"},
		},
		{"an encrypted file", files{stackFile: "\x00GITCRYPT"}, []string{"gap: the file is encrypted"}},
	} {
		if got := describe(stackGraph(c.files)); !slices.Equal(got, c.want) {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestAStackRequiresOnlyItsOwnProviders(t *testing.T) {
	for inModule, want := range map[string]string{">= 5.1": "~> 5.0 & >= 5.1", "~> 4.0": "~> 5.0"} {
		providers := stackGraph(files{
			stackFile: `component "a" { source = "../a" }
				required_providers { aws = { source = "hashicorp/aws", version = "~> 5.0" } }`,
			"a/main.tf": requires(`aws = "`+inModule+`"`) + `resource "random_id" "a" {}`,
		}).Providers()
		if got := texts(providers[aws]); got != want || len(providers) != 1 {
			t.Errorf("with %s: got %s among %d providers, want %s", inModule, got, len(providers), want)
		}
	}
}

func TestTheFoldersOfAStack(t *testing.T) {
	loader := loaderOf(files{
		stackFile:   "component \"a\" { source = \"../a\" }\ncomponent \"b\" { source = \"acme/b/aws\" }",
		"a/main.tf": "",
	})
	if got := loader.Stack("root").Folders(); !slices.Equal(got, []string{"a"}) {
		t.Errorf("got %q", got)
	}
	if s := loader.Stack("a"); s != nil {
		t.Errorf("a module is read as the Stack %+v", s)
	}
}
