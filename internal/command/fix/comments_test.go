package fix

import (
	"strings"
	"testing"
)

func TestCommentsStayWithTheirLines(t *testing.T) {
	const header = "# This file is maintained automatically by \"tofu init\".\n# Manual edits may be lost in future " +
		"updates.\n"
	const entry = "\nprovider \"example.com/acme/a\" {\n  version = \"2.0.0\"\n  hashes = [\n    \"h1:kept\",\n  ]\n}\n"
	const other = "\nprovider \"example.com/acme/b\" {\n  version = \"1.0.0\"\n}\n"
	edited := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(header + entry) }
	above := edited("provider", "# why\n#\n#\n// more\nprovider")
	within := edited(`"2.0.0"`, `"2.0.0" # why`, `    "h1:kept",`, "    # for CI\n    \"h1:kept\", /* linux */", "}",
		"} # done")
	for name, c := range map[string]struct{ old, want string }{
		"no file":       {"", header + entry},
		"no comment":    {header + entry + other, header + entry},
		"no header":     {entry[1:], header + entry},
		"no blank line": {header + entry[1:], header + entry},
		"only a header": {header, header + entry},
		"above an entry": {
			strings.NewReplacer("2.0.0", "1.0.0", "example.com", "Example.org").Replace(above), above,
		},
		"within an entry": {within, within},
		"other line ends": {"\ufeff" + strings.ReplaceAll(within, "\n", "\r\n"), within},
		"around the header": {
			"# Licence\n\n" + edited("tofu", "terraform", "\n\n", "\n\n# Ours\n\n"),
			"# Licence\n\n" + edited("\n\n", "\n\n# Ours\n\n"),
		},
		"for the header":   {"/* Ours\n\n*/\n" + entry, header + "/* Ours\n\n*/\n" + entry},
		"a ruled comment":  {"/*\n==========\n*/\n" + entry, header + "/*\n==========\n*/\n" + entry},
		"at the end":       {header + entry + "# last", header + entry + "\n# last\n"},
		"a hash that goes": {edited(`"h1:kept",`, "\"h1:kept\",\n    \"h1:gone\", # mac"), header + entry},
		"an entry that goes": {
			header + entry + strings.Replace(other, "provider", "# about b\nprovider", 1), header + entry,
		},
		"a merge of one side's comment": {
			edited("provider", "<<<<<<< HEAD\n=======\n# why\n>>>>>>> theirs\nprovider"),
			edited("provider", "# why\nprovider"),
		},
		"a merge": {
			edited(`  version = "2.0.0"`,
				"<<<<<<< HEAD\n  # why\n  version = \"1.0.0\"\n=======\n  # why\n  version = \"2.0.0\"\n>>>>>>> "+
					"provider/#12"),
			edited("  version", "  # why\n  version"),
		},
	} {
		if got := string(withComments([]byte(c.old), []byte(header+entry))); got != c.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, c.want)
		}
	}
}
