package report_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/report"
)

func compile(t *testing.T, text string) *jsonschema.Schema {
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	must(t, compiler.AddResource("schema.json", doc))
	schema, err := compiler.Compile("schema.json")
	must(t, err)
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, text string) error {
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	must(t, err)
	return schema.Validate(doc)
}

func ownSchema(t *testing.T) *jsonschema.Schema {
	text, err := os.ReadFile("../docs/report.schema.json")
	must(t, err)
	return compile(t, string(text))
}

// sarifSchema takes the official schema from go-sarif's source, where it is the one raw string of a file.
// That library's own validation sees only what its types have kept of a document.
func sarifSchema(t *testing.T) *jsonschema.Schema {
	systemtest.NeedPrograms(t, "go")
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}",
		reflect.TypeFor[sarif.Report]().PkgPath()).Output()
	must(t, err)
	source, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(dir)), "schema.go"))
	must(t, err)
	return compile(t, strings.Split(string(source), "`")[1])
}

func TestOutputFitsItsSchema(t *testing.T) {
	reports := []*report.Report{{}, review(), parity(), large(3), hostileReport("a:b [c]%#?\\\x1b\xff")}
	help := report.RuleHelp{
		Name: "module-unlocked", Severity: report.Warning, Summary: "A", Reason: "B", Example: "c {}", Remedy: "d",
	}
	for format, schema := range map[string]*jsonschema.Schema{"json": ownSchema(t), "sarif": sarifSchema(t)} {
		for _, r := range reports {
			document := written(t, format, r, report.Options{Rules: []report.RuleHelp{help}})
			if err := validate(t, schema, document); err != nil {
				t.Errorf("%s: %v", format, err)
			}
		}
		invalid := strings.ReplaceAll(written(t, format, review(), report.Options{}), `"warning"`, `"grave"`)
		if validate(t, schema, invalid) == nil {
			t.Errorf("the schema of %s takes any severity", format)
		}
	}
}

func TestSchemaAllowsAddedFields(t *testing.T) {
	must(t, validate(t, ownSchema(t),
		strings.ReplaceAll(written(t, "json", review(), report.Options{}), "{\n", `{"added": 1,`)))
}

// The sample was written by the first release, and is never edited.
func TestAReportOfTheFirstReleaseOpensWhole(t *testing.T) {
	src, err := os.ReadFile("../testdata/report/format-1.json")
	must(t, err)
	must(t, validate(t, ownSchema(t), string(src)))
	r := new(report.Report)
	must(t, json.Unmarshal(src, r))
	if again := written(t, "json", r, report.Options{}); again != string(src) {
		t.Errorf("it was written again as\n%s", again)
	}
	contains(t, written(t, "table", r, report.Options{}),
		"remedy: lockaudit fix --engine-version 1.9.8 envs/dev\n          or, with the engine")
}

func TestSchemaHasEveryField(t *testing.T) {
	var walk func(where string, typ reflect.Type, schema *jsonschema.Schema)
	walk = func(where string, typ reflect.Type, schema *jsonschema.Schema) {
		if schema.Ref != nil {
			schema = schema.Ref
		}
		switch typ.Kind() {
		case reflect.Pointer:
			walk(where, typ.Elem(), schema)
		case reflect.Slice:
			walk(where+"[]", typ.Elem(), schema.Items2020)
		case reflect.Struct:
			for field := range typ.Fields() {
				name, _, optional := strings.Cut(field.Tag.Get("json"), ",")
				switch property := schema.Properties[name]; {
				case !field.IsExported() || name == "-":
				case property == nil || slices.Contains(schema.Required, name) == optional:
					t.Errorf("docs/report.schema.json lacks %s.%s, or is wrong on whether it is required", where, name)
				default:
					walk(where+"."+name, field.Type, property)
				}
			}
		default:
		}
	}
	walk("", reflect.TypeFor[report.Report](), ownSchema(t))
}

func TestSARIF(t *testing.T) {
	opts := inSubfolder
	opts.Rules = []report.RuleHelp{
		{Name: "module-unlocked", Severity: report.Note, Reason: "It floats.", Example: "a = 1", Remedy: "pin it"},
	}
	var log sarif.Report
	must(t, json.Unmarshal([]byte(written(t, "sarif", review(), opts)), &log))
	run := log.Runs[0]
	if len(run.Results) != 5 || *run.Invocations[0].ExecutionSuccessful {
		t.Fatalf("%d results, or success in spite of a failed look-up", len(run.Results))
	}
	for _, result := range run.Results {
		if rule := run.Tool.Driver.Rules[result.RuleIndex]; *rule.ID != *result.RuleID {
			t.Errorf("%s has the index of %s", *result.RuleID, *rule.ID)
		}
	}
	conflict, unlocked, suppressed := run.Results[0], run.Results[2], run.Results[4]
	if uri := *conflict.Locations[0].PhysicalLocation.ArtifactLocation.URI; uri != "infra/modules/a%20b/versions.tf" {
		t.Errorf("located at %s", uri)
	}
	if len(conflict.RelatedLocations) != 1 || conflict.PartialFingerprints["lockaudit/v2"] != "f1" ||
		len(conflict.Suppressions) != 0 {
		t.Errorf("%+v", conflict)
	}
	contains(t, *conflict.Message.Text, "acme/eks/aws@2.0.0/versions.tf:8", "remedy: loosen one")
	contains(t, *run.Tool.Driver.Rules[0].Help.Markdown, "It floats.", "a = 1", "pin it")
	if unlocked.Level != "warning" || *suppressed.Suppressions[0].Justification != "frozen" {
		t.Errorf("%+v\n%+v", unlocked, suppressed)
	}
	contains(t, written(t, "sarif", hostileReport("[a](b) {0}"), report.Options{}), `"text": "[a]\\x28b) {{0}}\n`)
}
