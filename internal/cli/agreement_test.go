package cli

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/report"
)

var releases = []engineRelease{
	{"terraform", "1.5.7"}, {"terraform", "1.8.5"}, {"terraform", "1.11.4"}, {"terraform", "1.15.5"},
	{"tofu", "1.9.1"}, {"tofu", "1.11.5"},
}

var shortReleases = []engineRelease{{"terraform", "1.5.7"}, {"terraform", "1.15.5"}, {"tofu", "1.11.5"}}

func predict(t *testing.T, dir string, r engineRelease, flags ...string) *report.Report {
	t.Helper()
	var stdout, stderr bytes.Buffer
	args := []string{"--format", "json", "--root", dir, "--engine", string(r.engine), "--engine-version", r.version}
	if Run(t.Context(), append(args, flags...), &stdout, &stderr) == ExitCannotRun {
		t.Fatal(stderr.String())
	}
	result := new(report.Report)
	must(t, json.Unmarshal(stdout.Bytes(), result))
	return result
}

// outcome words a report: the rules of its errors and warnings, after its verdict unless that is fail.
func outcome(result *report.Report) []string {
	return slices.Compact(outcomeWith(result, func(f report.Finding) string { return f.Rule }))
}

func outcomeWith(result *report.Report, word func(report.Finding) string) (words []string) {
	if verdict := result.Roots[0].Verdict; verdict != report.Fail {
		words = append(words, string(verdict))
	}
	for _, f := range result.Findings {
		if f.Severity != report.Note {
			words = append(words, word(f))
		}
	}
	return words
}

// judge demands what a case, unpacked in dir, expects of a release: the verdict, and each error and warning with its
// place.
func (c *testCase) judge(t *testing.T, dir string, r engineRelease) {
	t.Helper()
	result := predict(t, dir, r)
	root := result.Roots[0]
	got := outcomeWith(result, func(f report.Finding) string {
		return f.Rule + "@" + c.place(t, r.engine, strings.TrimPrefix(f.Location.File, root.Path+"/"), f.Location.Line)
	})
	if want := c.want(t, r); !slices.Equal(got, want) {
		t.Errorf("%v:\n got %s\nwant %s\n%+v\n%+v",
			r, strings.Join(got, " "), strings.Join(want, " "), result.Findings, root.Gaps)
	}
}

// demandPlaces covers every expectation, also one that applies to none of [releases].
func (c *testCase) demandPlaces(t *testing.T) {
	for word := range strings.FieldsSeq(strings.Join(c.expectations, " ")) {
		if slices.Contains(rules.Names(), word) {
			t.Errorf("the case does not say where %s is blamed: write %[1]s@FILE:LINE", word)
		}
	}
}

func TestCases(t *testing.T) {
	t.Parallel()
	judged := releases
	if testing.Short() {
		judged = shortReleases
	}
	for _, c := range readCases(t) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			c.demandPlaces(t)
			for _, engine := range engines {
				dir := c.unpack(t, engine)
				for _, r := range judged {
					if r.engine == engine && c.applies(t, r) {
						c.judge(t, dir, r)
					}
				}
			}
		})
	}
}

// observe runs what a verdict predicts.
func (e realEngine) observe(dir string, validate bool) (report.Verdict, string) {
	output, err := e.run(dir, "init", "-lockfile=readonly", "-backend=false", "-no-color")
	if err != nil {
		return report.Fail, output
	}
	if validate {
		// It fails either way, since the packages do not run. What matters is whether it gets as far as trying.
		output, _ = e.run(dir, "validate", "-no-color")
		if strings.Contains(strings.Join(strings.Fields(output), " "), "match any of the checksums") {
			return report.Unusable, output
		}
	}
	return report.Pass, output
}

func TestRealEnginesAgree(t *testing.T) {
	cases := readCases(t)
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, c := range cases {
			if !c.applies(t, e.engineRelease) {
				continue
			}
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				c.holdAgainst(t, e)
			})
		}
	})
}

func (c *testCase) holdAgainst(t *testing.T, e realEngine) {
	dir := c.unpack(t, e.engine)
	result := predict(t, dir, e.engineRelease)
	root, want := result.Roots[0], c.wantOutcome(t, e.engineRelease)
	switch {
	case root.Verdict != report.Unknown:
		if observed, output := e.observe(dir,
			root.Verdict == report.Unusable || strings.HasPrefix(c.name, "hashes/")); observed != root.Verdict {
			t.Errorf("%v: predicted %v, observed %s\n%s", e.engineRelease, outcome(result), observed, output)
		}
	case want[0] != string(report.Unknown):
		t.Errorf("%v: got unknown, want %v\n%+v", e.engineRelease, want, root.Gaps)
	case strings.Contains(root.Gaps[0].Reason, registryModule):
		holdUnseenModule(t, e, dir)
	default:
		skipUnknown(t, root)
	}
}

// registryModule is the one that the cases call.
const registryModule = "acme/a/null"

// holdUnseenModule is for a root that is unknown for want of [registryModule].
// The engine must have to download that module too, and must come to the verdict of --online.
func holdUnseenModule(t *testing.T, e realEngine, dir string) {
	s := newSiteFor(t, e)
	s.dir = dir
	for _, version := range []string{"1.0.0", "2.0.0"} {
		s.registry.PublishModule(registryModule, version,
			map[string]string{"main.tf": needBlock("hashicorp/null ~> 3.2"), "modules/b/main.tf": ""})
	}
	root := s.audit("--online", "--root=.").Roots[0]
	s.registry.ForgetRequests()
	observed, output := s.engine.observe(dir, false)
	if len(s.registry.Requests("^/archives/")) == 0 {
		t.Errorf("the engine has downloaded no module, so the verdict need not be unknown\n%s", output)
	}
	if observed != root.Verdict {
		t.Errorf("predicted %s online, observed %s\n%+v\n%s", root.Verdict, observed, root.Gaps, output)
	}
}

// skipUnknown is for a root that is expected to be unknown, which is no claim that an engine could refute.
func skipUnknown(t *testing.T, root report.Root) {
	t.Helper()
	t.Skipf("unknown, as expected: %s", root.Gaps[0].Reason)
}

// TestRemediesWork pastes the commands of a root's first finding into a shell. They must leave nothing to report.
func TestRemediesWork(t *testing.T) {
	cases := slices.DeleteFunc(readCases(t), func(c *testCase) bool { return !strings.HasPrefix(c.name, "remedies/") })
	workDir, err := os.Getwd()
	must(t, err)
	platforms := "--platform=" + string(platform.Host) + "," + string(elsewhere)
	withRealEngines(t, func(t *testing.T, e realEngine) {
		for _, c := range cases {
			t.Run(c.name, func(t *testing.T) {
				t.Parallel()
				dir := c.unpack(t, e.engine)
				first := predict(t, dir, e.engineRelease, platforms).Findings[0]
				command := first.Remedy[strings.LastIndex(first.Remedy, "\n")+1:]
				if output, err := e.shell(workDir, command); err != nil {
					t.Fatalf("%s: %v\n%s", command, err, output)
				}
				if after := predict(t, dir, e.engineRelease, platforms); !slices.Equal(outcome(after),
					[]string{"pass"}) {
					t.Errorf("after %s: %+v", command, after.Findings)
				}
				must(t, os.RemoveAll(filepath.Join(dir, ".terraform")))
				if observed, output := e.observe(dir, true); observed != report.Pass {
					t.Errorf("after %s, the engine says %s\n%s", command, observed, output)
				}
			})
		}
	})
}
