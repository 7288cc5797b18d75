//go:build unix

package audit

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/selections"
)

func TestAShimThatRanOutOfTimeIsNotAskedAgain(t *testing.T) {
	dir := t.TempDir()
	program := filepath.Join(dir, "terraform")
	if err := os.WriteFile(program, []byte("#!/bin/sh\necho '{\"terraform_version\": \"1.9.8\"}'\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	a, err := newAuditor(Options{WorkDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	expired, cancel := context.WithDeadline(t.Context(), time.Time{})
	defer cancel()
	for _, ctx := range []context.Context{expired, t.Context()} {
		if _, err := a.answerIn(ctx, shim{program: program}, a.workDir); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	}
	if _, err := a.answerIn(t.Context(), shim{program, new(selections.VersionFile)}, a.workDir); err != nil {
		t.Errorf("under another version file: %v", err)
	}
}
