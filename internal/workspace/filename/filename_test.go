package filename

import (
	"slices"
	"strings"
	"testing"
)

func TestOf(t *testing.T) {
	for file, want := range map[string]Name{
		"main.tf":               {Stem: "main", Kind: Config},
		"a.b/c.d.tofu.json":     {Stem: "c.d", Kind: Config, JSON: true, Tofu: true},
		"tests/a.tftest.hcl":    {Stem: "a", Kind: Test},
		"prod.auto.tfvars.json": {Stem: "prod.auto", Kind: Values, JSON: true},
		".tf":                   {Kind: Config},
		"main.tf.bak":           {},
		"a.tf/json":             {},
		"tf.json":               {},
		"":                      {},
	} {
		if got := Of(file); got != want {
			t.Errorf("%q: got %+v, want %+v", file, got, want)
		}
	}
}

func TestSets(t *testing.T) {
	files := strings.Fields(`
		a.tf a_override.tofu.json a.tfvars a.tftest.hcl a.tftest.json terragrunt.hcl terragrunt.hcl.json
		.terraform.lock.hcl terraform.tfstate .lockaudit.hcl .gitignore .tool-versions mise/config.toml
		.terraform/a.tf plan.json`)
	governs := func(file string) bool { dir, governs := SettingsScope(file); return governs && dir == "." }
	for name, test := range map[string]struct {
		holds func(string) bool
		want  string
	}{
		"override": {func(file string) bool { return Of(file).Override() }, "a_override.tofu.json"},
		"code":     {IsCode, "a.tf a_override.tofu.json terragrunt.hcl terragrunt.hcl.json .terraform/a.tf"},
		"read by engine": {
			ReadByEngine,
			"a.tf a_override.tofu.json a.tfvars a.tftest.hcl a.tftest.json .terraform.lock.hcl terraform.tfstate " +
				".terraform/a.tf",
		},
		"parsed": {
			MayBeParsed,
			"a.tf a_override.tofu.json a.tfvars a.tftest.hcl a.tftest.json terragrunt.hcl terragrunt.hcl.json " +
				".terraform.lock.hcl .lockaudit.hcl .terraform/a.tf",
		},
		"precious": {
			MustNotBeOverwritten,
			"a.tf a_override.tofu.json a.tfvars a.tftest.hcl terragrunt.hcl .terraform.lock.hcl terraform.tfstate " +
				".lockaudit.hcl .terraform/a.tf",
		},
		"selection": {
			MayChangeSelection,
			"a.tf a_override.tofu.json a.tfvars a.tftest.hcl terragrunt.hcl .terraform.lock.hcl .lockaudit.hcl " +
				".tool-versions",
		},
		"comments": {
			TakesComments, "a.tf a.tfvars a.tftest.hcl terragrunt.hcl .terraform.lock.hcl .gitignore .terraform/a.tf",
		},
		"governs": {governs, ".lockaudit.hcl .gitignore .tool-versions mise/config.toml"},
	} {
		got := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !test.holds(file) })
		if !slices.Equal(got, strings.Fields(test.want)) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
