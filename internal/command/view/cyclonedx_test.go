package view

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	cdx "github.com/CycloneDX/cyclonedx-go"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
)

// cycloneDXSchema takes the official schema from the source of the library that writes the format.
func cycloneDXSchema(t *testing.T) *jsonschema.Schema {
	systemtest.NeedPrograms(t, "go")
	dir, err := exec.CommandContext(t.Context(), "go", "list", "-f", "{{.Dir}}",
		reflect.TypeFor[cdx.BOM]().PkgPath()).Output()
	must(t, err)
	const base = "http://cyclonedx.org/schema/"
	compiler := jsonschema.NewCompiler()
	for _, name := range []string{"bom-1.6.schema", "spdx.schema", "jsf-0.82.schema"} {
		found, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(dir)), "schema", name+"*.json"))
		must(t, err)
		src, err := os.ReadFile(found[0])
		must(t, err)
		doc, err := jsonschema.UnmarshalJSON(strings.NewReader(string(src)))
		must(t, err)
		must(t, compiler.AddResource(base+name+".json", doc))
	}
	schema, err := compiler.Compile(base + "bom-1.6.schema.json")
	must(t, err)
	return schema
}

func TestCycloneDXHasHashesAndCommits(t *testing.T) {
	one, two, commit := strings.Repeat("1a", 32), strings.Repeat("2b", 32), strings.Repeat("3c", 20)
	lock := func(hashes string) string { return gathertest.Lock("aws", "5.9.0", "hashes = ["+hashes+"]") }
	aws := backend + gathertest.Need("aws", ">= 1.0")
	var out strings.Builder
	must(t, InventoryOf(rootsOf(t, files{
		"a/main.tf": aws + call("net", "git::https://example.com/net.git?ref="+commit) +
			call("tag", "git::https://example.com/tag.git?ref=v1.0.0") +
			call("zip", "https://example.com/dns.zip?checksum=sha256:"+two),
		"a/.terraform.lock.hcl": lock(`"h1:AAAA", "zh:` + one + `"`),
		"b/main.tf":             aws,
		"b/.terraform.lock.hcl": lock(`"zh:` + one + `", "zh:` + two + `", "zh:short"`),
	})).WriteCycloneDX(&out))
	doc, err := jsonschema.UnmarshalJSON(strings.NewReader(out.String()))
	must(t, err)
	must(t, cycloneDXSchema(t).Validate(doc))

	var bom struct {
		Components []struct {
			Name       string
			Hashes     []cdx.Hash
			Properties []cdx.Property
		}
	}
	must(t, json.Unmarshal([]byte(out.String()), &bom))
	var got []string
	for _, c := range bom.Components[2:6] {
		got = append(got, fmt.Sprint(c.Hashes, c.Properties[1:]))
	}
	want := []string{
		"[{SHA-256 " + one + "} {SHA-256 " + two + "}] [{lockaudit:hash h1:AAAA} {lockaudit:hash zh:short}]",
		"[] [{lockaudit:commit " + commit + "}]",
		"[] []",
		"[{SHA-256 " + two + "}] []",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
