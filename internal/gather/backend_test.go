package gather

import "testing"

func TestTheHostOfABackend(t *testing.T) {
	t.Setenv("TF_CLOUD_HOSTNAME", "")
	for block, want := range map[string]string{
		`cloud {}`:                                          "app.terraform.io",
		`cloud { hostname = "tfe.example.com" }`:            "tfe.example.com",
		`cloud { hostname = var.host }`:                     "",
		`backend "remote" { organization = "acme" }`:        "app.terraform.io",
		`backend "remote" { hostname = "tfe.example.com" }`: "tfe.example.com",
		`backend "remote" {}`:                               "",
		`backend "s3" { hostname = "tfe.example.com" }`:     "",
	} {
		if got := hostOf(backendIn("main.tf", []byte("terraform {\n"+block+"\n}"), false)); got != want {
			t.Errorf("%s: got %q, want %q", block, got, want)
		}
	}
}
