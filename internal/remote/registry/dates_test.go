package registry_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

var (
	first, second = constraint.Version{Major: 1}, constraint.Version{Major: 2}
	june          = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
)

func start(t *testing.T) *registrytest.Server {
	s := registrytest.Start(t)
	t.Setenv("LOCKAUDIT_TERRAFORM_DATES_URL", s.URL)
	t.Setenv("LOCKAUDIT_TOFU_DATES_URL", s.URL+"/")
	s.PublishModule("acme/net/aws", "1.0.0", nil)
	s.SetDate("acme/net/aws", "1.0.0", june)
	return s
}

func online(t *testing.T, dir cache.Dir) *registry.ReleaseDates {
	c := &registry.ReleaseDates{Web: web.NewClient(nil), Cache: dir}
	t.Cleanup(c.Web.Close)
	return c
}

func TestEachRegistryHasAServiceOfItsOwn(t *testing.T) {
	s := start(t)
	s.Publish("acme/null", "1.0.0")
	s.SetDate("acme/null", "1.0.0", june)
	for path, subject := range map[string]registry.Listing{
		"/v2/providers/acme/null":                        {lockfile.Terraform, "acme/null"},
		"/v2/modules/acme/net/aws":                       {lockfile.Terraform, "acme/net/aws"},
		"/registry/docs/providers/acme/null/index.json":  {lockfile.OpenTofu, "acme/null"},
		"/registry/docs/modules/acme/net/aws/index.json": {lockfile.OpenTofu, "acme/net/aws"},
	} {
		if at, err := online(t, "").Published(t.Context(), subject, first); !at.Equal(june) ||
			len(s.Requests("^"+path+"$")) != 1 {
			t.Errorf("%s: %v, %v, after %v", path, at, err, s.Requests(""))
		}
	}
}

func TestAListIsFetchedAgainOnlyForAVersionThatItLacks(t *testing.T) {
	s, dir := start(t), cache.Dir(t.TempDir())
	subject := registry.Listing{Registry: lockfile.Terraform, Name: "acme/net/aws"}
	ask := func(c *registry.ReleaseDates, v constraint.Version, want error, requests int) {
		t.Helper()
		if _, err := c.Published(t.Context(), subject, v); !errors.Is(err, want) || len(s.Requests("")) != requests {
			t.Errorf("%s: %v after %d requests, want %v after %d", v, err, len(s.Requests("")), want, requests)
		}
	}
	ask(&registry.ReleaseDates{Cache: dir}, first, diag.ErrOffline, 0)
	run := online(t, dir)
	ask(run, first, nil, 1)
	ask(run, second, registry.ErrNotListed, 1)
	ask(&registry.ReleaseDates{Cache: dir}, first, nil, 1)
	ask(online(t, dir), first, nil, 1)
	s.PublishModule("acme/net/aws", "2.0.0", nil)
	ask(&registry.ReleaseDates{Cache: dir}, second, diag.ErrOffline, 1)
	ask(online(t, dir), second, nil, 2)
	t.Setenv("LOCKAUDIT_TERRAFORM_DATES_URL", s.URL+"/another")
	ask(&registry.ReleaseDates{Cache: dir}, first, diag.ErrOffline, 2)
}

func TestAnOddAnswerGivesNoDate(t *testing.T) {
	const sound = `{"id": "v0.1.0", "published": "2020-01-01T00:00:00Z"}`
	for answer, want := range map[string]string{
		`{}`:                   "something else than the JSON",
		`{"versions": "none"}`: "something else than the JSON",
		`<html>Sign in</html>`: "HTML in place of JSON",
		`{"versions": [` + sound + `, {"id": "v1.0.0", "published": null}]}`:                   "not listed",
		`{"versions": [` + sound + `, {"id": "v1.0.0", "published": "0001-01-01T00:00:00Z"}]}`: "not listed",
		`{"versions": [` + sound + `, {"id": "v1.0.0", "published": "yesterday"}]}`:            "not listed",
	} {
		start(t).Inject("", registrytest.Reply(200, answer))
		subject := registry.Listing{Registry: lockfile.OpenTofu, Name: "acme/net/aws"}
		at, err := online(t, "").Published(t.Context(), subject, first)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v, %v", answer, at, err)
		}
	}
}
