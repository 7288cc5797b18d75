package selections_test

import (
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/selections"
)

func TestVersionFileValues(t *testing.T) {
	for _, test := range []struct {
		name, content string
		request       selections.Request
		allows        string
		line          int
	}{
		{".terraform-version", "1.5\n", selections.Exact, "1.5.0", 1},
		{".terraform-version", "\uFEFF# for CI\r\n v1.9.8 \r\n", selections.Exact, "1.9.8", 2},
		{".terraform-version", "# for CI\r1.9.8\r", selections.Exact, "1.9.8", 2},
		{".terraform-version", "1.10.0-beta1", selections.Exact, "1.10.0-beta1", 1},
		{".terraform-version", ">= 1.5, < 2", selections.Range, ">= 1.5, < 2", 1},
		{".terraform-version", "latest", selections.Latest, "", 1},
		{".terraform-version", "latest-allowed", selections.LatestAllowed, "", 1},
		{".terraform-version", "min-required", selections.MinRequired, "", 1},
		{".terraform-version", "latest:^1.5", selections.Other, "", 1},
		{".terraform-version", "../../bin", selections.Unreadable, "", 1},
		{".terraform-version", "\xff\xfe1\x00.\x005\x00", selections.Unreadable, "", 1},
		{".terraform-version", "1.5.7\n=======\n1.9.8\n", selections.Unreadable, "", 2},
		{".tool-versions", "terraform-docs 0.1.0\r\nterraform\t1.9.8 1.5.7 # why\r\n", selections.Exact, "1.9.8", 2},
		{".tool-versions", "terraform 1.5", selections.Range, "~> 1.5.0", 1},
		{".tool-versions", "terraform 1", selections.Range, "~> 1.0", 1},
		{".tool-versions", "terraform system", selections.Other, "", 1},
		{".tool-versions", "terraform ref:main", selections.Custom, "", 1},
		{"mise.toml", "\uFEFF[tools]\r\nterraform = \"1.9.8\"\r\n", selections.Exact, "1.9.8", 2},
		{"mise.toml", "[tools]\n'aqua:hashicorp/terraform' = ['prefix:1.9', '1.5']", selections.Range, "~> 1.9.0", 2},
		{".config/mise/config.toml", "\n[tools.terraform]\nversion = '1.9.8'", selections.Exact, "1.9.8", 2},
		{"mise.toml", "tools.terraform = { path = 'bin' }", selections.Custom, "", 1},
		{"mise.toml", "[tools]\nterraform = \"{{ exec(command='x') }}\"", selections.Custom, "", 2},
		{"mise.toml", "[tools]\nterraform = 1.9.8", selections.Unreadable, "", 2},
	} {
		fsys := fstest.MapFS{test.name: {Data: []byte(test.content)}}
		got := selections.ReadVersionFile(fsys, ".", lockfile.Terraform)
		if got == nil || got.Request != test.request || got.Allows != test.allows || got.Pos.Line != test.line {
			t.Errorf("%s with %q: got %+v, want request %d allowing %q on line %d",
				test.name, test.content, got, test.request, test.allows, test.line)
		}
	}
}

func TestVersionFilePrecedence(t *testing.T) {
	fsys := fstest.MapFS{
		".terraform-version": {Data: []byte("1.0.0")},
		".opentofu-version":  {Data: []byte("1.1.0")},
		"mise.local.toml":    {Data: []byte("[tools]\nnode = '22'")},
		"mise.toml":          {Data: []byte("[tools]\nopentofu = '1.2.0'")},
		"mise":               {Data: []byte("a script, not a folder")},
		".tool-versions":     {Data: []byte("opentofu 1.3.0")},
	}
	for _, want := range []string{".opentofu-version", "mise.toml", ".tool-versions"} {
		if got := selections.ReadVersionFile(fsys, ".", lockfile.OpenTofu); got == nil || got.Pos.Filename != want {
			t.Fatalf("got %+v, want %s", got, want)
		}
		delete(fsys, want)
	}
	if got := selections.ReadVersionFile(fsys, ".", lockfile.OpenTofu); got != nil {
		t.Errorf("got %+v from files that do not name OpenTofu", got)
	}
}
