package cli

import (
	"testing"
)

// The guides name only real providers and modules, in real versions, so that a reader can follow them against the
// public registries.
var guideProviders = map[string][]string{
	"hashicorp/aws":       {"4.67.0", "5.31.0", "5.99.1", "6.4.0"},
	"hashicorp/random":    {"3.5.1", "3.6.0", "3.7.2"},
	"hashicorp/null":      {"3.2.4"},
	"hashicorp/tls":       {"3.4.0", "4.1.0"},
	"integrations/github": {"6.6.0"},
}

// guideEnvironment leads to a stand-in for the public registries, and for the list of Terraform's releases.
func guideEnvironment(t *testing.T) []string {
	r := startRegistryOf(t, guideProviders)
	for _, version := range []string{"0.24.1", "0.25.0"} {
		r.PublishModule("cloudposse/label/null", version, map[string]string{"main.tf": "# " + version + "\n"})
	}
	for version, aws := range map[string]string{"5.21.0": ">= 5.79", "6.0.1": ">= 6.0"} {
		r.PublishModule("terraform-aws-modules/vpc/aws", version, map[string]string{
			"versions.tf": "terraform {\n  required_providers {\n    aws = {\n      source  = \"hashicorp/aws\"\n   " +
				"   version = \"" + aws + "\"\n    }\n  }\n}\n",
			"variables.tf": "variable \"name\" {\n  default = \"\"\n}\n\nvariable \"cidr\" {\n  default = \"\"\n}\n",
		})
	}
	releases := r.Serve("/releases", []byte(`{"versions": {"1.5.7": {}, "1.11.4": {}, "1.15.5": {}}}`))
	return append(r.Env(), "LOCKAUDIT_TERRAFORM_RELEASES_URL="+releases)
}
