package terragrunt

import (
	"errors"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

func TestParseAddress(t *testing.T) {
	from := addressContext{dir: "repo/live/unit", top: "repo", isDir: func(string) bool { return false }}
	for _, c := range []struct {
		source           string
		kind             addressKind
		written, version string
	}{
		{"../../modules//vpc", localAddress, "../../modules//vpc", ""},
		{"vpc", localAddress, "./vpc", ""},
		{".", localAddress, "./.", ""},
		{"tfr:///a/b/c?version=1.0.0", registryAddress, "a/b/c", "1.0.0"},
		{"tfr://example.com/a/b/c//d?version=2", registryAddress, "example.com/a/b/c//d", "2"},
		{"github.com/a/b//c?ref=v1", remoteAddress, "github.com/a/b//c?ref=v1", ""},
		{"gitlab.com/a/b", remoteAddress, "git::https://gitlab.com/a/b", ""},
		{"git::../other//c", remoteAddress, "git::file:///repo/live/other//c", ""},
	} {
		a, err := parseAddress(c.source, from)
		if err != nil || a.kind != c.kind || a.written != c.written || a.version != c.version {
			t.Errorf("%s: got %+v, %v", c.source, a, err)
		}
	}
	for written, isUnknownForm := range map[string]bool{"example.com/a": true, "../a//*": true, "tfr:///a/b": false} {
		if _, err := parseAddress(written, from); err == nil || errors.Is(err, errUnknownForm) != isUnknownForm {
			t.Errorf("%s: got %v", written, err)
		}
	}
}

func TestApplySourceMap(t *testing.T) {
	const url = "git::https://example.com/modules.git"
	mapped := pipeline.Env{"TG_SOURCE_MAP": {Text: "other=/x," + url + "=/local/", Set: true}}
	for _, c := range []struct {
		env           pipeline.Env
		written, want string // want is "" if the source is then unknown
	}{
		{nil, url, url},
		{mapped, url + "//vpc?ref=v1", "/local//vpc"},
		{mapped, url + "?ref=v1", "/local//modules"},
		{mapped, "../vpc", "../vpc"},
		{pipeline.Env{"TG_SOURCE": {Text: "/local", Set: true}}, url, ""},
		{pipeline.Env{"TG_SOURCE_MAP": {Text: "a=b", Set: true, FromProcess: true}}, url, ""},
	} {
		if got, unknown := applySourceMap(c.written, c.env); got != c.want || (unknown != nil) != (c.want == "") {
			t.Errorf("%s under %v: got %q, %v", c.written, c.env, got, unknown)
		}
	}
}

func TestUnknownCredentialsAreLeftOutOfASource(t *testing.T) {
	for written, want := range map[string]string{
		`git::https://me:${get_env("A")}@example.com/a.git`: "git::https://example.com/a.git",
		`git::https://example.com/${get_env("A")}.git`:      "",
	} {
		if got := read(`terraform { source = "`+written+`" }`, nil).Source.Written; got != want {
			t.Errorf("%s: got %q, want %q", written, got, want)
		}
	}
}
