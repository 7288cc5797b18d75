package lockfile_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

const sample = `# This file is maintained automatically by "tofu init".

provider "registry.opentofu.org/hashicorp/aws" {
  version     = "5.31.0"
  constraints = ">= 4.0.0, ~> 5.0"
  hashes = [
    "zh:bb",
    "h1:aa=",
    "h1:aa=",
    "h9:cc",
  ]
}

module "reserved" {}
`

func ExampleParse() {
	lock, _ := lockfile.Parse(lockfile.Name, []byte(sample))
	for _, entry := range lock.Entries {
		fmt.Println(entry.Provider.Short(lock.Writer), entry.Version, "at", entry.VersionPos)
		fmt.Println(entry.Count(lockfile.H1), "h1 and", entry.Count(lockfile.ZH), "zh in", entry.Hashes)
	}
	// Output:
	// hashicorp/aws 5.31.0 at .terraform.lock.hcl:4:3
	// 1 h1 and 1 zh in [h1:aa= h9:cc zh:bb]
}

func TestSavedFormsReadAlike(t *testing.T) {
	clean, _ := lockfile.Parse("lock", []byte(sample))
	for name, src := range map[string]string{
		"CRLF":             strings.ReplaceAll(sample, "\n", "\r\n"),
		"BOM":              "\uFEFF" + sample,
		"no final newline": strings.TrimSpace(sample),
		"Latin-1 comment":  sample + "# r\xe9seau\n",
	} {
		got, faults := lockfile.Parse("lock", []byte(src))
		if len(faults) > 0 || fmt.Sprint(got) != fmt.Sprint(clean) {
			t.Errorf("%s: got %v with %v, want %v", name, got, faults, clean)
		}
	}
}

func TestFaults(t *testing.T) {
	for _, test := range []struct {
		old, replacement string
		line             int
		says             string
	}{
		{"registry.opentofu.org/", "", 3, "has no host"},
		{"hashicorp", "HashiCorp", 3, `write provider "registry.opentofu.org/hashicorp/aws"`},
		{"registry.opentofu.org/hashicorp/aws", "terraform.io/builtin/terraform", 3, "built in"},
		{"opentofu.org/hashicorp", "terraform.io/-", 3, "0.12"},
		{`"5.31.0"`, `"v5.31"`, 4, `write version = "5.31.0"`},
		{`"5.31.0"`, `"~> 5.31"`, 4, "not a version"},
		{`"5.31.0"`, `var.v`, 4, "quoted string"},
		{`version     = "5.31.0"`, "", 3, "version"},
		{">= 4.0.0, ~> 5.0", "~> 5.0, >= 4", 5, `write constraints = ">= 4.0.0, ~> 5.0"`},
		{">= 4.0.0, ~> 5.0", "^5.0", 5, `write constraints = ">= 5.0.0, < 6.0.0"`},
		{"constraints", "source", 5, "unsupported argument"},
		{"zh:bb", "bb", 7, "no scheme"},
		{`module "reserved"`, `plugin "x"`, 14, "unsupported block"},
		{`module "reserved"`, `provider "registry.opentofu.org/hashicorp/aws"`, 14, "locked twice, first on line 3"},
		{`    "h9:cc",`, "=======", 10, "merge conflict"},
		{sample, "provider \"example.com/a/b\" {\r  version = \"1.0.0\"\r}\r", 1, "CR alone"},
		{"# T", "\xff\xfe#\x00", 1, "UTF-16"},
	} {
		_, faults := lockfile.Parse("lock", []byte(strings.Replace(sample, test.old, test.replacement, 1)))
		if len(faults) != 1 || faults[0].Pos.Line != test.line ||
			!strings.Contains(faults[0].Message+" "+faults[0].Hint, test.says) {
			t.Errorf("with %q: got %v, want one fault on line %d that says %q",
				test.replacement, faults, test.line, test.says)
		}
	}
}

// A write that was cut short must never pass for a lock with fewer hashes.
func TestCutInsideAnEntryIsAFault(t *testing.T) {
	for end := strings.Index(sample, "provider") + 1; end <= strings.Index(sample, "}"); end++ {
		if _, faults := lockfile.Parse("lock", []byte(sample[:end])); len(faults) == 0 {
			t.Errorf("no fault in %q", sample[:end])
		}
	}
}

func TestWriter(t *testing.T) {
	entry := func(engine lockfile.Engine) string {
		return fmt.Sprintf("provider \"%s/hashicorp/aws\" { version = \"1.0.0\" }\n", engine.Host())
	}
	header := func(engine lockfile.Engine) string { return fmt.Sprintf("# by \"%s init\".\n", engine) }
	terraform, tofu := lockfile.Terraform, lockfile.OpenTofu
	var got []lockfile.Engine
	for _, src := range []string{
		"", entry(terraform), header(tofu) + entry(terraform), header(terraform) + entry(tofu),
		header(terraform) + entry(tofu) + entry(terraform),
	} {
		lock, _ := lockfile.Parse("lock", []byte(src))
		got = append(got, lock.Writer)
	}
	if want := []lockfile.Engine{"", terraform, terraform, tofu, terraform}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
