package discover_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

func TestOwnerOf(t *testing.T) {
	const (
		file      = "parts/net/main.tf"
		generated = "// TERRAMATE: GENERATED AUTOMATICALLY DO NOT EDIT\n"
		global    = "globals {\n  v = \"~> 1.0\"\n}\n"
		component = "kind: ComponentVendorConfig\nspec:\n  source:\n    uri: example.com/a.git\n"
		mixin     = "kind: ComponentVendorConfig\nspec:\n  mixins:\n  - {uri: a, filename: main.tf}"
	)
	vendor := func(source string) string {
		return "kind: AtmosVendorConfig\nspec:\n  sources:\n  - {" + source + "}\n"
	}
	imports := func(pattern string) string { return fmt.Sprintf("import { source = %q }", pattern) }
	type files = gathertest.Files
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"no tool": {files{}, ""},
		"written by hand": {
			files{"a.tm": global + `generate_hcl "main.tf" {}`, "parts/net/s.tm": "stack {}"},
			"",
		},
		"the nearest line first": {
			files{file: generated, "a.tm": global, "parts/b.tm.hcl": global},
			"Terramate b.tm.hcl:2 a.tm:2",
		},
		"not another folder's": {files{file: generated, "a.tm": "", "other/b.tm": global}, "Terramate"},
		"not a comment":        {files{file: generated, "a.tm": `# "~> 1.0"`}, "Terramate"},
		"in a source": {
			files{file: generated, "a.tm": `x = "tfr://a?version=~> 1.0&b"`},
			"Terramate a.tm:1",
		},
		"computed": {
			files{file: generated, "parts/net/s.tm": "stack {}\ngenerate_hcl \"main.tf\" {}"},
			"Terramate s.tm:2",
		},
		"generated with no mark": {
			files{"parts/s.tm": "stack {}\ngenerate_file \"net/main.tf\" {}"},
			"Terramate s.tm:2",
		},
		"imports in a ring": {
			files{file: generated, "a.tm": imports("/i/*.tm"), "i/b.tm": global + imports("../a.tm")},
			"Terramate b.tm:2",
		},
		"a component":             {files{"parts/component.yaml": component}, "Atmos component.yaml:4"},
		"not included":            {files{"parts/component.yaml": component + "    included_paths: ['*.md']"}, ""},
		"an excluded folder":      {files{"parts/component.yaml": component + "    excluded_paths: [net]"}, ""},
		"another tool's manifest": {files{"parts/component.yaml": "kind: Component"}, ""},
		"a mixin": {
			files{"parts/net/component.yaml": mixin},
			"Atmos component.yaml:4",
		},
		"a target": {
			files{"vendor.yaml": vendor("source: a, component: net, targets: ['parts/{{ .Component }}']")},
			"Atmos vendor.yaml:4",
		},
		"another target": {
			files{"vendor.yaml": vendor("source: a, component: db, targets: ['parts/{{.Component}}']")},
			"",
		},
		"a target with a path": {
			files{"vendor.yml": vendor("source: a, targets: [{path: ./parts/net/}]")},
			"Atmos vendor.yml:4",
		},
		"one other file": {files{"vendor.yaml": vendor("source: a/context.tf, targets: [parts/net]")}, ""},
		"an imported manifest": {
			files{"vendor.yaml": "spec: {imports: [v/a]}", "v/a.yaml": vendor("source: a, targets: [parts]")},
			"Atmos a.yaml:4",
		},
		"a folder of manifests": {
			files{"atmos.yaml": "vendor: {base_path: ./v}", "v/a.yaml": vendor("source: a, targets: [parts]")},
			"Atmos a.yaml:4",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.files[file] += "locals {}\n"
			g := c.files.Open(t, gathertest.Options())
			var got []string
			if owner := g.Finder.OwnerOf(path.Join(g.Workspace.Dir, file), "~> 1.0"); owner != nil {
				got = []string{owner.Tool}
				for _, at := range owner.Lines {
					got = append(got, fmt.Sprintf("%s:%d", path.Base(at.Filename), at.Line))
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestPinsAgainst(t *testing.T) {
	const old, fits = "required_providers: {aws: {version: '~> 5.0'}}", "required_providers: {aws: {version: '>= 6'}}"
	const settings = "base_path: infra\ncomponents: {terraform: {base_path: c}}\nstacks: {base_path: s}"
	const sure, unsure = "sure", "unsure"
	all := func(section string) string { return "terraform: {" + section + "}\n" }
	one := func(name, section string) string {
		return "components: {terraform: {" + name + ": {" + section + "}}}\n"
	}
	aws := lockfile.Address{Host: lockfile.Terraform.Host(), Namespace: "hashicorp", Type: "aws"}
	for name, c := range map[string]struct{ stack, want string }{
		"for all":                {all(old) + one("net", ""), sure},
		"for the component":      {one("net", old), sure},
		"for an instance of it":  {one("a", "metadata: {component: net}, vars: {b: !env C}, "+old), sure},
		"by its source":          {one("net", "required_providers: {a: {source: hashicorp/aws, version: 5}}"), sure},
		"one that fits":          {one("net", fits), ""},
		"overridden":             {all(old) + one("net", fits), ""},
		"for a namesake":         {one("net", "required_providers: {aws: {source: acme/aws, version: 5.0.0}}"), ""},
		"for the engine":         {one("net", "required_version: 1.5.7"), ""},
		"for another component":  {one("db", old), ""},
		"in another stack":       {all(old) + one("db", ""), ""},
		"in one with imports":    {"import: [a]\n" + all(old) + one("db", ""), unsure},
		"in defaults":            {all(old), unsure},
		"in an abstract base":    {one("base", "metadata: {type: abstract}, "+old), unsure},
		"a template":             {one("net", "required_providers: {aws: {version: '{{ .SECRET }}'}}"), unsure},
		"a file that is no YAML": {"{{ if }}\n" + old, unsure},
	} {
		t.Run(name, func(t *testing.T) {
			g := gathertest.Files{
				"atmos.yaml":           settings,
				"infra/s/org/dev.yaml": c.stack,
				"infra/c/net/main.tf":  "terraform {\n  backend \"local\" {}\n}\n",
			}.Open(t, gathertest.Options())
			roots, err := g.Roots(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for _, pin := range g.Finder.PinsAgainst(roots[0], aws, constraint.Version{Major: 6}) {
				got = append(got, map[bool]string{true: sure, false: unsure}[pin.Sure])
				if !strings.Contains(pin.Message, "infra/s/org/dev.yaml:") || strings.Contains(pin.String(), "SECRET") {
					t.Errorf("the message is %q", pin)
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
