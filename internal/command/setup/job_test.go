package setup

import "testing"

func TestParseSource(t *testing.T) {
	for _, test := range []struct {
		written string
		forge   Forge
		want    Source // zero for an error
	}{
		{"acme/lockaudit", GitHub, Source{"", "acme/lockaudit", "abc"}},
		{"acme/lockaudit@v1.0.0", GitHub, Source{"", "acme/lockaudit", "v1.0.0"}},
		{"https://github.com/acme/lockaudit.git", GitHub, Source{"github.com", "acme/lockaudit", "abc"}},
		{"git.example.com:8443/a/b/c@fix/x", GitLab, Source{"git.example.com:8443", "a/b/c", "fix/x"}},
		{"git.example.com/acme/lockaudit", GitHub, Source{}},
		{"acme/tools/lockaudit", GitHub, Source{}},
		{"lockaudit", GitLab, Source{}},
		{"acme/lockaudit@$REF", GitLab, Source{}},
	} {
		got, err := ParseSource(test.written, "abc", test.forge)
		if got != test.want || (err != nil) != (test.want == Source{}) {
			t.Errorf("%s for %s: got %+v, %v; want %+v", test.written, test.forge, got, err, test.want)
		}
	}
}
