package web

import (
	"strings"
	"testing"
)

func FuzzNetrc(f *testing.F) {
	f.Add("machine a login b password \"c d\" # e\nmacdef f\ng\n\ndefault login h password i")
	f.Fuzz(func(t *testing.T, src string) {
		for machine := range parseNetrc(src) {
			if !strings.Contains(src, "machine") && !strings.Contains(src, "default") {
				t.Errorf("a login for %q comes from nowhere", machine)
			}
		}
	})
}
