package selections_test

import (
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/selections"
)

func TestInstalled(t *testing.T) {
	const top = ".terraform/providers/registry.terraform.io/hashicorp/"
	installed := selections.Installed(fstest.MapFS{
		top + "aws/5.10.0/linux_amd64/provider": {},
		top + "aws/5.9.0/linux_amd64/provider":  {},
		top + "aws/latest/linux_amd64/provider": {},
		top + "null/3.2.1/linux_amd64.lock":     {},
		top + "tls/4.0.0/linux_amd64":           {Mode: fs.ModeSymlink, Data: []byte("emptied")},
	}, ".terraform")
	if got := fmt.Sprint(installed); got != "map[registry.terraform.io/hashicorp/aws:[5.9.0 5.10.0]]" {
		t.Errorf("got %s", got)
	}
}
