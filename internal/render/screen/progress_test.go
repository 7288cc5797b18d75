package screen

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTheLineIsRedrawnSeldomAndWiped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var terminal strings.Builder
		bar := NewProgress(&terminal)
		bar.Begin("providers", 4)
		bar.Step()
		bar.Step()
		time.Sleep(interval)
		_, _ = bar.Write(make([]byte, 3e6))
		bar.End()
		time.Sleep(interval)
		bar.Step()
		const want = "\rproviders [                        ] 0/4\x1b[K" +
			"\rproviders [============            ] 2/4, 3 MB\x1b[K" + "\r\x1b[K"
		if terminal.String() != want {
			t.Errorf("got %q", terminal.String())
		}
	})
}
