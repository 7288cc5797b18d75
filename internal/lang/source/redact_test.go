package source

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

func TestHarmlessSourcesAreShownAsWritten(t *testing.T) {
	for _, written := range []string{
		"git::https://example.com/a.git?ref=net@1.0", "git::ssh://git@example.com:2222/a.git?ref=net@stable",
		"git@example.com:a/b.git?ref=net@v1",
		"git::ssh://git@example.com:acme/a.git", "https://example.com:8443/npm/@acme/net.tgz",
		"https://example.com/net@1.2.0.zip",
		"https://[::1]:8443/a.zip", "example.com:8443/acme/net/aws", "/srv/team@home/net",
		"file:///srv/team@home/net.zip", "../a&b=c", "C:/modules/net",
		"oci://example.com/net?digest=sha256:00", "tfr:///acme/net/aws?version=1.0.0",
		"gcs::https://www.googleapis.com/storage/v1/b/a.zip#17",
	} {
		s, _ := Parse(written, lockfile.OpenTofu)
		if got := Redact(written); got != written || s.HasMalformedLogin() {
			t.Errorf("%s is shown as %s", written, got)
		}
	}
}

// shown returns every form of a source that can reach a report or a stored file.
func shown(written string) string {
	s, err := Parse(written, lockfile.OpenTofu)
	_, pinned := Intern(s).Pin("")
	return fmt.Sprintln(Redact(written), err, s, s.Origin(), s.Identity(), pinned)
}

func TestNoPieceOfAPasswordIsShown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 20_000 {
		parts := []string{pick("", "", "7777", "7777/", "/")}
		for range 1 + random.IntN(3) {
			parts = append(parts, "hush", pick("", "/", "//", "?", "#", "@", ":", "::", "://", "&", "=", " ", "%",
				"%40", ".", ".com/", "'", `"`, `\`, "+", "?ref=", "\n"))
		}
		password := strings.Join(parts, "")
		written := pick("", "", "git::", "s3::", "git::git::", " ") +
			pick("https://", "https://", "ssh://", "HTTP://", "http:/", "https:", "https//", "", "tfr://", "htps://") +
			pick("ci:", "git:", "first.last:", "me@example.com:", ":", "hush:") + password + "@" +
			pick("example.com", "example.com:8443", "127.0.0.1:80", "git-host:22", "[::1]") +
			pick("/a.git", "/a/b.zip//c", ":a.git", "/net@1.0.zip") + pick("", "?ref=v1", "?ref=net@1.0")
		if got := shown(written); strings.Contains(got, "hush") || strings.Contains(got, "7777") {
			t.Fatalf("%q is shown as %s", written, got)
		}
	}
}

func TestNoTokenInAnOddPlaceIsShown(t *testing.T) {
	for _, written := range []string{
		"git::https://hush/hush@example.com/a.git", "hush@example.com:a.git",
		"git::https://ci:hush%40example.com/a.git", "git::https://ci:hushexample.com/a.git",
		"https://example.com/a.zip?hush", "https://example.com/a.zip?hush==", "https://example.com/a.zip?sig=hush&hush",
		"https://example.com/a.zip?sig=hush%zz",
		"github.com/a/b?ref=v1?sshkey=hush", "github.com/a/b?ref=v1;sshkey=hush", "github.com/a/b?ref=v1 sshkey=hush",
		"github.com/a/b?ref=v1,sshkey=hush",
		"git::https://example.com/a.git&sshkey=hush", "./https://ci:hush@example.com/a.git",
	} {
		if got := shown(written); strings.Contains(got, "hush") {
			t.Errorf("%q is shown as %s", written, got)
		}
	}
}

func TestRedactMessage(t *testing.T) {
	for _, c := range []struct{ said, want string }{
		{
			`unable to access 'https://me:p@ss word@host/x.git?key=1': see "http://token@other/"`,
			`unable to access 'https://***@host/x.git?key=***': see "http://***@other/"`,
		},
		{
			`parse "http://me:hush/x@host": invalid port ":hush" after host`,
			`parse "http://***@host": invalid port ":***" after host`,
		},
		{`Unsupported proxy syntax in 'me:hu/sh@proxy:3128'`, `Unsupported proxy syntax in '***@proxy:3128'`},
		{
			`git@example.com: Permission denied (publickey). Is it there?`,
			`git@example.com: Permission denied (publickey). Is it there?`,
		},
	} {
		if got := RedactMessage(c.said); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestContainsCredentials(t *testing.T) {
	for text, want := range map[string]bool{
		`source = "git::http:/ci:hush@example.com/a.git"`:       true,
		`"source": "https://example.com/a.zip?sig=hush"`:        true,
		`base = "git::https://hush@example.com"`:                true,
		`# from https://ci:hush@example.com`:                    true,
		`source = "git@example.com:a.git?ref=v1"`:               false,
		`url = "postgres://${var.user}:${var.password}@db/app"`: false,
		`"git::ssh:://git@github\\.com/acme/.+",`:               false,
		`description = "See https://example.com/docs?page=2"`:   false,
	} {
		if got := ContainsCredentials(text); got != want {
			t.Errorf("%s: got %v", text, got)
		}
	}
}
