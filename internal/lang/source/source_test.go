package source

import (
	"testing"

	"github.com/lockaudit/lockaudit/lockfile"
)

func TestCredentialsAreHidden(t *testing.T) {
	for written, want := range map[string]string{
		"git::https://ci:secret@example.com/a.git?ref=v1":     "git::https://***@example.com/a.git?ref=v1",
		"git::https://secret@example.com/a.git":               "git::https://***@example.com/a.git",
		"git::https://ci:sec@ret@example.com/a.git?ref=a@1.0": "git::https://***@example.com/a.git?ref=a@1.0",
		"git::https://ci:sec/ret@example.com/a.git":           "git::https://***@example.com/a.git",
		"ci:secret@example.com/a.git":                         "***@example.com/a.git",
		"https://example.com/a.zip?sig=secret&archive=zip":    "https://example.com/a.zip?sig=***&archive=zip",
		"git::ssh://git@example.com:22/a.git?sshkey=secret":   "git::ssh://git@example.com:22/a.git?sshkey=***",
		"git::https://example.com:8443/a.git?ref=a@1.0":       "git::https://example.com:8443/a.git?ref=a@1.0",
		"git@example.com:a.git":                               "git@example.com:a.git",
		"./team@home/a":                                       "./team@home/a",
	} {
		if got := Redact(written); got != want {
			t.Errorf("%s: got %s, want %s", written, got, want)
		}
	}
}

func TestIdentity(t *testing.T) {
	for written, want := range map[string]string{
		"acme/net/aws//a": "registry.terraform.io/acme/net/aws//a",
		"git::https://ci:secret@example.com/a.git?sshkey=secret": "git::https://example.com/a.git",
		"git@example.com:a.git":                                  "git::ssh://git@example.com/a.git",
		"https://example.com/a.zip?sig=secret":                   "https://example.com/a.zip?sig=hidden-2bb80d53",

		"github.com/acme/net/a?ref=net/v1&depth=1": "git::https://github.com/acme/net.git//a?depth=1&ref=net/v1",
	} {
		for range 2 {
			s, err := Parse(written, lockfile.Terraform)
			written = s.Identity()
			if err != nil || written != want {
				t.Errorf("got %s (%v), want %s", written, err, want)
			}
		}
	}
}
