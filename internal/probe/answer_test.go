//go:build unix

package probe

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestAShimThatRanOutOfTimeIsNotAskedAgain(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "terraform")
	const script = "#!/bin/sh\necho '{\"terraform_version\": \"1.9.8\"}'\n"
	if err := os.WriteFile(program, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	ws, err := workspace.At(workspace.DiskOf(dir), dir)
	if err != nil {
		t.Fatal(err)
	}
	p := NewProber(ws, "")
	expired, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	for _, ctx := range []context.Context{expired, t.Context()} {
		if _, err := p.answerIn(ctx, shim{program: program}, ws.Dir); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := p.answerIn(t.Context(), shim{program, new(facts.VersionFile)}, ws.Dir); err != nil {
		t.Errorf("under another version file: %v", err)
	}
}
