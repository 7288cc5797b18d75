//go:build unix

package selections_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/selections"
)

// The shim's child keeps the output open until the test's folder is removed, so Ask must return without waiting for it.
func TestAskGivesUpOnAShimThatHangs(t *testing.T) {
	dir := t.TempDir()
	shim := filepath.Join(dir, "terraform")
	script := "#!/bin/sh\n(touch started; while [ -e \"$0\" ]; do sleep 1; done) &\nwait\n"
	if err := os.WriteFile(shim, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		for ; ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(filepath.Join(dir, "started")); err == nil {
				return
			}
		}
	}()
	if _, err := selections.Ask(ctx, shim, dir); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("got %v", err)
	}
}
