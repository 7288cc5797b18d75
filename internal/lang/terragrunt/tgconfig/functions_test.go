package tgconfig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// calls has the result of each call as JSON, or "fails".
var calls = []struct{ expr, want string }{
	{`[abs(-1), ceil(1.2), floor(1.8), pow(2, 3), signum(-4), max(1, 2), parseint("ff", 16)]`, `[1,2,1,8,-1,2,255]`},
	{`parseint("g", 16)`, "fails"},
	{`max([])`, "fails"},
	{`[sum([1, "2"]), sum(toset([1, 2]))]`, `[3,3]`},
	{`sum([])`, "fails"},
	{`sum([1, null])`, "fails"},
	{`sum({ a = 1 })`, "fails"},
	{`[one([]), one(["a"]), one(toset(["a", "a"]))]`, `[null,"a","a"]`},
	{`one([1, 2])`, "fails"},
	{`one(null)`, "fails"},
	{`one({ a = 1 })`, "fails"},
	{`[index(["a", "b"], "b"), index([1, [2]], [2])]`, `[1,1]`},
	{`index(["a"], "b")`, "fails"},
	{`index([1], "1")`, "fails"},
	{`index(toset(["a"]), "a")`, "fails"},
	{`element(["a", "b"], 3)`, `"b"`},
	{`element([], 0)`, "fails"},
	{`slice(["a"], 0, 2)`, "fails"},
	{`concat(["a"], "b")`, "fails"},
	{`concat(["a"], null)`, "fails"},
	{`concat(["a"], true ? toset(["b"]) : [])`, "fails"},
	{`join(",", "a")`, "fails"},
	{`join(",", ["a", null])`, "fails"},
	{`format("%d", "a")`, "fails"},
	{`format("%s %s", "a")`, "fails"},
	{`keys(["a"])`, "fails"},
	{`length(null)`, "fails"},
	{`coalesce("", null)`, "fails"},
	{`coalescelist([], [])`, "fails"},
	{`zipmap(["a"], [1, 2])`, "fails"},
	{`upper(["a"])`, "fails"},
	{`replace(null, "a", "b")`, "fails"},
	{`[replace(12, 1, 3), startswith(12, 1), contains(["a"], 1), strrev("ab")]`, `["32",true,false,"ba"]`},
	{`base64decode("%")`, "fails"},
	{`chunklist([1, 2, 3], 2)`, `[[1,2],[3]]`},
	{`setproduct(["a", "b"], [1])`, `[["a",1],["b",1]]`},
	{`[setintersection([1, 2], [2]), setsubtract([1, 2], [2])]`, `[[2],[1]]`},
	{`csvdecode("a,b\n1,2\n")`, `[{"a":"1","b":"2"}]`},
	{`csvdecode("a,b\n1\n")`, "fails"},
	{`yamlencode({ a = [1] })`, `"\"a\":\n- 1\n"`},
	{`formatdate("YYYY", timeadd("2020-12-31T23:00:00Z", "2h"))`, `"2021"`},
	{`timeadd("2020-12-31T23:00:00Z", "2d")`, "fails"},
	{`[cidrhost("10.0.0.0/24", -2), cidrnetmask("10.0.0.0/20")]`, `["10.0.0.254","255.255.240.0"]`},
	{
		`[cidrsubnet("10.0.0.0/16", 8, "2"), cidrsubnets("10.0.0.0/16", 4, 8)]`,
		`["10.0.2.0/24",["10.0.0.0/20","10.0.16.0/24"]]`,
	},
	{`cidrhost("10.0.0.0/24", 256)`, "fails"},
	{`cidrsubnet("10.0.0.0", 8, 1)`, "fails"},
	{`cidrsubnet("10.00.0.0/16", 8, 1)`, "fails"},
	{`cidrsubnet("10.0.0.0/16", 2, 4)`, "fails"},
	{`cidrsubnet("10.0.0.0/30", 8, 1)`, "fails"},
	{`cidrsubnets("10.0.0.0/16", 1, 1, 1)`, "fails"},
	{`read_terragrunt_config("terragrunt.values.hcl")`, `{"a":1}`},
	{`read_terragrunt_config("../terragrunt.stack.hcl").local`, `{"a":1}`},
	{`read_terragrunt_config("../terragrunt.stack.hcl").locals`, "fails"},
	{`read_terragrunt_config("../root.hcl").local`, "fails"},
	{
		`read_terragrunt_config("../root.hcl").remote_state`,
		`{"backend":"local","config":{},"disable_dependency_optimization":false,` +
			`"disable_init":false,"encryption":null,"generate":null}`,
	},
	{
		`read_terragrunt_config("../root.hcl").generate.a`,
		`{"comment_prefix":"# ","contents":"","disable":false,"disable_signature":false,` +
			`"hcl_fmt":null,"if_disabled":"skip","if_exists":"skip","path":"a.tf"}`,
	},
}

// aroundCalls are the files that the calls read.
var aroundCalls = map[string]string{
	"repo/live/unit/terragrunt.values.hcl": "a = 1",
	"repo/live/terragrunt.stack.hcl":       "locals { a = 1 }\nunit \"u\" {\nsource = \"unit\"\npath = \"u\"\n}",
	"repo/live/root.hcl": "remote_state {\nbackend = \"local\"\nconfig = {}\n}\n" +
		"generate \"a\" {\npath = \"a.tf\"\nif_exists = \"skip\"\ncontents = \"\"\n}",
}

func asJSON(expr string) string { return fmt.Sprintf(`try(jsonencode(%s), "fails")`, expr) }

func TestFunctions(t *testing.T) {
	for _, c := range calls {
		if got := evaluate("", asJSON(c.expr), aroundCalls); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.expr, got, c.want)
		}
	}
}

func TestRealTerragruntHasTheSameFunctions(t *testing.T) {
	_, err := exec.LookPath("terragrunt")
	if testing.Short() || err != nil && os.Getenv("LOCKAUDIT_REQUIRE_ENGINES") == "" {
		t.Skip("terragrunt is not run with -short, or is not installed")
	}
	var list []string
	for _, c := range calls {
		list = append(list, asJSON(c.expr))
	}
	config := "inputs = { results = [\n" + strings.Join(list, ",\n") + "\n] }\n"
	top, files := t.TempDir(), fstest.MapFS{"repo/live/unit/terragrunt.hcl": {Data: []byte(config)}}
	for name, content := range aroundCalls {
		files[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(top, files); err != nil {
		t.Fatal(err)
	}
	render := exec.CommandContext(t.Context(), "terragrunt", "render", "--json", "--working-dir",
		filepath.Join(top, "repo/live/unit"))
	render.Env, render.Stderr = append(os.Environ(), "CHECKPOINT_DISABLE=1"), t.Output()
	output, err := render.Output()
	if err != nil {
		t.Fatal(err)
	}
	var rendered struct{ Inputs struct{ Results []string } }
	if err := json.Unmarshal(output, &rendered); err != nil || len(rendered.Inputs.Results) != len(calls) {
		t.Fatalf("%v in %s", err, output)
	}
	for i, c := range calls {
		if got := rendered.Inputs.Results[i]; got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.expr, got, c.want)
		}
	}
}

func TestWhatFilesetLeavesUnknown(t *testing.T) {
	files := map[string]string{
		"repo/live/unit/a.yaml": "a: 1", "repo/live/unit/link.yaml": "-> ../../../home/b.yaml", "home/b.yaml": "[",
		"repo/live/unit/.terraform/c.yaml": "[",
	}
	// A pipeline may write more files, so nothing follows from the size of the set, or from what is not in it.
	for _, expr := range []string{
		`length(fileset(".", "*.yaml"))`,
		`sort(fileset(".", "*.yaml"))[1]`,
		`one(fileset(".", "*.zip"))`,
		`{ for f in fileset(".", "*.yaml") : f => 1 }["built.yaml"]`,
		`[for f in fileset(".", "**/*.yaml") : yamldecode(file(f))]`,
		`[for f in fileset("/home", "*.yaml") : f.a]`,
		`[for f in fileset(".", "../../../home/*.yaml") : f.a]`,
		`[for f in fileset(".", "[") : f.a]`,
	} {
		if got := evaluate("", expr, files); !strings.HasPrefix(got, "line 4: fileset(") {
			t.Errorf("%s: got %s", expr, got)
		}
	}
}
