package source

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"./a", "acme/net/aws//b", "github.com/a/b/c?ref=v1", "git@example.com:a/b.git//c?depth=1&sshkey=k",
		"git::https://u:p@example.com/a.git", "https://example.com/a.zip//*?checksum=sha256:00",
		"b.s3.amazonaws.com/a.tgz", "oci://example.com/a",
		"\xbb0000.000/0/0/0",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, written string) {
		Redact(written)
		s, err := Parse(written, lockfile.OpenTofu)
		if err != nil || s.Kind == Local {
			return
		}
		_, _, _ = s.Identity(), s.Origin(), s.Archive()
		if strings.HasPrefix(s.Subdir+"/", "../") {
			t.Errorf("the subfolder of %q is %q", written, s.Subdir)
		}
	})
}
