package parity

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/report"
)

var aws = registrytest.Package{Provider: "hashicorp/aws", Version: "5.0.0", Platform: platform.Host}

const awsDir = "registry.terraform.io/hashicorp/aws/5.0.0/" + string(platform.Host) + "/"

// lockedRoot returns a root whose lock file has the h1 of aws.
func lockedRoot(t *testing.T) *facts.Root {
	return gathertest.Files{
		"main.tf":             gathertest.Need("aws", "5.0.0"),
		".terraform.lock.hcl": gathertest.Lock("aws", "5.0.0", `hashes = ["`+string(aws.H1())+`"]`),
	}.Root(t)
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func reasonOf(gap *report.Gap) string {
	if gap == nil {
		return ""
	}
	return gap.Reason
}

func TestWhyNotRun(t *testing.T) {
	for _, test := range []struct {
		name     string
		kind     facts.Kind
		opts     Options
		reported *facts.Reported
		want     string
	}{
		{name: "a plain root", reported: new(facts.Reported)},
		{name: "an engine that gives no version", want: "init was not run, since it hung"},
		{
			name:     "a unit",
			kind:     facts.TerragruntUnit,
			reported: new(facts.Reported),
			want: "parity runs no Terragrunt unit unasked, " +
				"since Terragrunt runs the repository's hooks and commands",
		},
		{
			name:     "a unit, on request",
			kind:     facts.TerragruntUnit,
			opts:     Options{Terragrunt: true},
			reported: new(facts.Reported),
		},
	} {
		r := lockedRoot(t)
		r.Kind = test.kind
		r.Reported = test.reported
		r.Engine.WhyNoVersion = "it hung"
		if got := reasonOf(whyNotRun(r, test.opts, nil)); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestInterpret(t *testing.T) {
	w := worker{opts: Options{Timeout: time.Minute}}
	for _, test := range []struct {
		name      string
		result    initResult
		installed map[string]string
		verdict   report.Verdict
		gap       string
	}{
		{name: "the locked package", installed: aws.Files(), verdict: report.Pass},
		{name: "a development override", verdict: report.Pass},
		{name: "a child that lingers", result: initResult{err: exec.ErrWaitDelay}, verdict: report.Pass},
		{name: "another package", installed: map[string]string{"provider": "other"}, verdict: report.Unusable},
		{
			name:    "a timeout",
			result:  initResult{err: errors.New("killed"), timedOut: true},
			verdict: report.Unknown,
			gap:     "Terraform did not finish init in 1m0s",
		},
		{
			name:    "no exit status",
			result:  initResult{err: errors.New("exec format error")},
			verdict: report.Unknown,
			gap:     "Terraform broke off init: exec format error",
		},
	} {
		test.result.dir = t.TempDir()
		writeFiles(t, filepath.Join(test.result.dir, ".terraform/providers", awsDir), test.installed)
		got := w.interpret(lockedRoot(t), report.Fail, test.result)
		if got.Predicted != report.Fail || got.Verdict != test.verdict || reasonOf(got.Gap) != test.gap {
			t.Errorf("%s: got %+v with the gap %q", test.name, got, reasonOf(got.Gap))
		}
	}
}

func TestTheBinaryOnPathIsPredicted(t *testing.T) {
	for minor, want := range map[uint64]string{
		15: "",
		9:  "Terraform 1.15.5, which the settings name: 1.9.5 is on PATH, and was predicted and run",
	} {
		r := lockedRoot(t)
		r.Reported = &facts.Reported{Version: constraint.Version{Major: 1, Minor: minor, Patch: 5}}
		r.Setup = withBinaryVersion(r.Setup)
		if got := reasonOf(otherVersionGap(r)); got != want || r.Engine.Version != r.Reported.Version {
			t.Errorf("1.%d.5: got %s with the gap %q", minor, r.Engine.Version, got)
		}
	}
}

func TestWithoutSummary(t *testing.T) {
	for output, want := range map[string]string{
		"Error: no lock\nerror occurred:\n\n* Failed to execute":       "Error: no lock",
		"x\nError: no lock\n2 errors occurred:\n\n* Failed to execute": "x\nError: no lock",
		"error occurred:\n\n* Terragrunt's own":                        "error occurred:\n\n* Terragrunt's own",
	} {
		if got := withoutSummary(output); got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestHideOutput(t *testing.T) {
	refused := &facts.Observation{Verdict: report.Fail, Output: "Error: secret"}
	unfinished := undecided(report.Pass, &report.Gap{Kind: report.LookupFailed, Reason: "secret: no such host"})
	notRun := undecided(report.Pass, &report.Gap{Kind: report.NotRun, Reason: "it was not run"})
	for _, o := range []*facts.Observation{refused, unfinished, notRun} {
		hideOutput(o)
	}
	const hidden = "its words are not shown, since the root reads private text: run init to see them"
	got := []string{refused.Output, unfinished.Gap.Reason, notRun.Gap.Reason}
	if want := []string{hidden, "init was not finished, and " + hidden, "it was not run"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
