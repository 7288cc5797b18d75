package view

import (
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
)

func TestInventory(t *testing.T) {
	const net = "git::https://example.com/net.git?ref="
	aws := backend + gathertest.Need("aws", ">= 1.0")
	roots := rootsOf(t, files{
		"a/main.tf":             aws + call("net", net+"v1.9.0"),
		"a/.terraform.lock.hcl": gathertest.Lock("aws", "5.9.0"),
		"b/main.tf":             aws + call("net", net+"v1.10.0") + call("again", net+"v1.10.0"),
		"b/.terraform.lock.hcl": gathertest.Lock("aws", "5.10.0"),
		"=c/main.tf":            aws + call("net", net+"main"),
	})
	for word, want := range map[string]string{
		"AWS": `kind,name,version,basis,root
provider,registry.terraform.io/hashicorp/aws,5.10.0,locked,b
provider,registry.terraform.io/hashicorp/aws,5.9.0,locked,a
provider,registry.terraform.io/hashicorp/aws,,unlocked,'=c
`,
		"net": `kind,name,version,basis,root
module,git::https://example.com/net.git,v1.10.0,pinned,b
module,git::https://example.com/net.git,v1.9.0,pinned,a
module,git::https://example.com/net.git,main,floating,'=c
`,
	} {
		inv := InventoryOf(roots)
		must(t, inv.Keep([]string{word}))
		var got strings.Builder
		must(t, inv.WriteCSV(&got))
		if got.String() != want {
			t.Errorf("%s: got:\n%swant:\n%s", word, &got, want)
		}
	}
	if err := InventoryOf(roots).Keep([]string{"azure"}); err == nil {
		t.Error("a word that matches nothing is accepted")
	}
}
