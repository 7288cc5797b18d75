package discover_test

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

var call = gathertest.Call

const backend = "terraform {\n  backend \"s3\" {}\n}\n"

var repository = gathertest.Files{
	"live/a/main.tf":             backend + call("m", "../../modules/used"),
	"live/b/main.tf":             `provider "aws" {}`,
	"live/c/main.tf":             "",
	"live/c/.terraform.lock.hcl": "",
	"live/.terraform-version":    "1.9.8",
	"modules/used/main.tf":       "",
	"modules/spare/main.tf":      `provider "aws" {}`,
	"modules/source/main.tf":     backend,
	"units/terragrunt.hcl":       "",
	"units/a/terragrunt.hcl":     "include { path = find_in_parent_folders() }\n" + source("../../modules/source"),
	"old/main.tf":                backend,
	"build/main.tf":              backend,
	".gitignore":                 "build/",
	".lockaudit.hcl":             `exclude = ["old"]`,
	"README.md":                  "",
}

func TestChoose(t *testing.T) {
	for _, c := range []struct {
		req  discover.Request
		want string
	}{
		{discover.Request{}, "live/a live/b live/c units/a(unit) modules/spare(library)"},
		{discover.Request{Paths: []string{"live/b", "live/a", "live/b"}}, "live/a live/b"},
		{discover.Request{Paths: []string{"modules/used"}}, "live/a"},
		{discover.Request{Paths: []string{"modules/source/main.tf"}}, "units/a(unit)"},
		{discover.Request{Paths: []string{"units/terragrunt.hcl"}}, "units/a(unit)"},
		{discover.Request{Paths: []string{"live/.terraform-version"}}, "live/a live/b live/c"},
		{discover.Request{Paths: []string{"build"}}, "build"},
		{discover.Request{Roots: []string{"modules/spare"}}, "modules/spare"},
		{discover.Request{Paths: []string{"old"}}, "old: nothing to audit: excluded in the config file"},
		{discover.Request{Paths: []string{"README.md"}}, "README.md: nothing to audit: no part of any root or library"},
		{
			discover.Request{Roots: []string{"live"}},
			"live: no Terraform, OpenTofu or Terragrunt files in this folder itself",
		},
	} {
		opts := gathertest.Options()
		opts.Request = c.req
		entries, err := repository.Open(t, opts).Scope.Choose()
		got := describe(entries)
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%+v: got %s, want %s", c.req, got, c.want)
		}
	}
}
