package audit_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/audit"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

const example = "../testdata/example"

func run(t *testing.T, opts audit.Options) *report.Report {
	t.Helper()
	result, err := audit.Run(t.Context(), opts)
	if err != nil {
		t.Error(err)
	}
	return result
}

func write(t *testing.T, dir, name, content string) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestRunsAtOnceDoNotDisturbEachOther(t *testing.T) {
	all := []audit.Options{
		{Dir: example, EngineVersion: "1.9.8"},
		{Dir: example, EngineVersion: "1.11.5", Engine: lockfile.OpenTofu},
		{Dir: example + "/envs", EngineVersion: "1.9.8", Paths: []string{"tools"}, Platforms: []string{"linux_amd64"}},
	}
	shared := t.TempDir()
	var runs sync.WaitGroup
	for _, opts := range all {
		alone := run(t, opts)
		for range 4 {
			runs.Go(func() {
				cached := opts
				cached.CacheDir = shared
				if got := run(t, cached); !reflect.DeepEqual(got, alone) {
					t.Errorf("%+v: got\n%+v\nand alone\n%+v", opts, got, alone)
				}
			})
		}
	}
	runs.Wait()
}

func TestALaterRunSeesAnEdit(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, lockfile.Name, gathertest.Lock("null", "3.2.1", `hashes = ["h1:a"]`))
	opts := audit.Options{Dir: dir, EngineVersion: "1.9.8", CacheDir: t.TempDir()}
	for constraint, want := range map[string]report.Verdict{"~> 3.2": report.Pass, "~> 3.3": report.Fail} {
		write(t, dir, "main.tf", gathertest.Need("null", constraint))
		if got := run(t, opts).Roots[0].Verdict; got != want {
			t.Errorf("with %s: %s", constraint, got)
		}
	}
}

func TestWhatCannotBeAuditedIsAnError(t *testing.T) {
	for want, opts := range map[string]audit.Options{
		"gone: no such file":         {Dir: example, Paths: []string{"gone"}},
		"either --root or PATH":      {Dir: example, Paths: []string{"envs"}, Roots: []string{"envs/dev"}},
		`unknown engine "pulumi"`:    {Dir: example, Engine: "pulumi"},
		"--engine-version":           {Dir: example, EngineVersion: "latest"},
		"did you mean darwin_arm64?": {Dir: example, Platforms: []string{"macos-arm64"}},
		"is in no git repository":    {Dir: t.TempDir(), Base: "main"},
	} {
		if result, err := audit.Run(t.Context(), opts); result != nil || err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", opts, err, want)
		}
	}
}

func TestAnEndedContextGivesNoReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result, err := audit.Run(ctx, audit.Options{Dir: example, EngineVersion: "1.9.8"}); result != nil ||
		!errors.Is(err, context.Canceled) {
		t.Errorf("got %v, %v", result, err)
	}
}

func TestIdleSettingsAreWarnedOf(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "main.tf", `provider "null" {}`)
	write(t, dir, ".lockaudit.hcl", `root "prod" { engine = "tofu" }`)
	var warnings []string
	run(t, audit.Options{Dir: dir, EngineVersion: "1.9.8", Warn: func(message string) {
		warnings = append(warnings, message)
	}})
	if want := `.lockaudit.hcl:1: root "prod" matches nothing that is audited`; !slices.Equal(warnings,
		[]string{want}) {
		t.Errorf("got %q", warnings)
	}
}

func TestAPanicIsAnError(t *testing.T) {
	dir := t.TempDir()
	write(t, dir, "main.tf", `provider "null" {}`)
	write(t, dir, ".lockaudit.hcl", `root "gone" { role = "root" }`)
	result, err := audit.Run(t.Context(), audit.Options{Dir: dir, Warn: func(string) { panic("no log") }})
	if result != nil || err == nil || !strings.Contains(err.Error(), "no log") {
		t.Errorf("got %v, %v", result, err)
	}
}
