package source

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

func TestSourceForms(t *testing.T) {
	for _, test := range []struct {
		written, version string
		kind             Kind
		normal           string
		pin              Pin
	}{
		{`.\a\\b/`, "", Local, "a/b", ""},
		{"/opt/modules//a", "", File, "file:///opt/modules a", ""},
		{"modules/net/vpc", "", Registry, "registry.opentofu.org/modules/net/vpc", Unpinned},
		{"Example.com/Acme/net/aws//a/./b", "= 1.2", Registry, "example.com/Acme/net/aws a/b", Exact},
		{"acme/net/aws", ">= 1.0.0, <= 1.0.0", Registry, "registry.opentofu.org/acme/net/aws", Exact},
		{"acme/net/aws", "~> 1.0.0", Registry, "registry.opentofu.org/acme/net/aws", Range},
		{"github.com/acme/net/a?ref=v1.2.0", "", Git, "https://github.com/acme/net.git a", Tag},
		{"bitbucket.org/acme/net.git", "", Git, "https://bitbucket.org/acme/net.git", Unpinned},
		{"git@example.com:acme/net.git//a?ref=0a1b2c3", "", Git, "ssh://git@example.com/acme/net.git a", Commit},
		{"git::https://example.com/net?depth=1&ref=main", "", Git, "https://example.com/net", Branch},
		{"hg::https://example.com/net?rev=v1", "", Mercurial, "https://example.com/net", Tag},
		{"https://example.com/net.zip", "", HTTP, "https://example.com/net.zip", Unpinned},
		{"https://example.com/net.zip?checksum=sha256:ab", "", HTTP, "https://example.com/net.zip", Checksum},
		{
			"bucket.s3.eu-west-1.amazonaws.com/net.zip?version=7", "", S3,
			"https://s3.eu-west-1.amazonaws.com/bucket/net.zip", Exact,
		},
		{
			"www.googleapis.com/storage/v1/bucket/net.zip", "", GCS,
			"https://www.googleapis.com/storage/v1/bucket/net.zip", Unpinned,
		},
		{"oci://example.com/net?digest=sha256:" + strings.Repeat("ab", 32), "", OCI, "oci://example.com/net", Checksum},
		{"oci://example.com/net?tag=latest", "", OCI, "oci://example.com/net", Unpinned},
	} {
		parsed, err := Parse(test.written, lockfile.OpenTofu)
		pin, _ := Intern(parsed).Pin(test.version)
		normal := strings.TrimSpace(parsed.Address + " " + parsed.Subdir)
		if err != nil || parsed.Kind != test.kind || normal != test.normal || pin != test.pin {
			t.Errorf("%s: got %s %q %s (%v), want %s %q %s",
				test.written, parsed.Kind, normal, pin, err, test.kind, test.normal, test.pin)
		}
	}
}

func TestRefs(t *testing.T) {
	for want, refs := range map[Pin][]string{
		Commit: {"0a1b2c3", strings.Repeat("0a", 20), strings.Repeat("1", 40), strings.Repeat("A", 64)},
		Tag: {
			"v1", "1.2", "v1.2.3-rc.1", "v1.2.3+build", "network/v1.2.3", "network-1.2.3", "network@2.0.0",
			"refs/tags/stable", "20240131", "v1.2.3b1",
		},
		Branch: {
			"main", "beef", "1.x", "v2.0.x", "release/1.2", "feature/bump-v2", "refs/heads/v1.0.0", "HEAD", "fix-123",
			"renovate/aws-5.1", "release-1.2",
		},
	} {
		for _, ref := range refs {
			if got, _ := refPin(ref); got != want {
				t.Errorf("%s: got %s, want %s", ref, got, want)
			}
		}
	}
}
