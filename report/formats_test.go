package report_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/report"
)

func TestNoFormatHidesAGapOrARefusal(t *testing.T) {
	for format := range writers {
		for _, kind := range []report.GapKind{
			report.RemoteModule, report.EngineVersion, report.LookupFailed, report.NotRun, "of-a-later-release",
		} {
			r := &report.Report{
				Roots: []report.Root{root("a", report.Pass, report.Gap{Kind: kind, Reason: "out of sight"})},
			}
			got := written(t, format, r, report.Options{})
			contains(t, got, "out of sight")
			lacks(t, got, "no errors or warnings")
		}
		contains(t, written(t, format, parity(), report.Options{}), "Unsupported block type")
	}
}

func TestAnEmptyReportIsNoPass(t *testing.T) {
	for _, format := range []string{"table", "sarif", "github", "junit", "markdown", "html"} {
		contains(t, written(t, format, new(report.Report), report.Options{}), "no lock file was checked")
	}
	if got := written(t, "gitlab", new(report.Report), report.Options{}); got != "[]\n" {
		t.Errorf("GitLab needs a list, not %q", got)
	}
}

func TestGitHub(t *testing.T) {
	got := written(t, "github", review(), inSubfolder)
	contains(t, got,
		"::notice title=lockaudit::6 roots: ",
		"\n::error file=infra/offline/main.tf,line=2,col=3,title=lockaudit not-checked::not checked: a.example did "+
			"not answer%0A",
		"\n::warning file=infra/remote/main.tf,line=4,col=3,title=lockaudit not-checked::",
		"\n::error file=infra/dev/.terraform.lock.hcl,line=7,col=3,title=lockaudit missing-platform-hash::100%25 too "+
			"few hashes%0A")
	lacks(t, got, "no ceiling", "locked too low")
	contains(t, written(t, "github", review(), report.Options{Table: report.TableOptions{From: report.Note}}),
		"\n::notice file=clean/main.tf,line=9")

	odd := &report.Report{Findings: []report.Finding{{Severity: report.Error, Location: at("a,title=b::c%0A", 1)}}}
	contains(t, written(t, "github", odd, report.Options{}), "::error file=a%2Ctitle=b%3A%3Ac%250A,line=1,")
}

func TestGitLab(t *testing.T) {
	var issues []struct {
		Description, Severity, Fingerprint string
		Name                               string `json:"check_name"`
		Location                           struct {
			Path  string
			Lines struct{ Begin int }
		}
	}
	must(t, json.Unmarshal([]byte(written(t, "gitlab", review(), inSubfolder)), &issues))
	var got []string
	fingerprints := map[string]bool{}
	for _, i := range issues {
		got = append(got,
			fmt.Sprintf("%s %s %s:%d %s", i.Severity, i.Name, i.Location.Path, i.Location.Lines.Begin, i.Description))
		fingerprints[i.Fingerprint] = true
	}
	want := []string{
		"major empty-intersection infra/modules/a b/versions.tf:5 no version satisfies both (in dev)",
		"major missing-platform-hash infra/dev/.terraform.lock.hcl:7 100% too few hashes (in dev, my prod)",
		"minor module-unlocked infra/clean/main.tf:2 module.dns floats (in clean)",
		"info no-upper-bound infra/clean/main.tf:9 no ceiling (in clean)",
		"major not-checked infra/offline/main.tf:2 not checked: a.example did not answer",
		"minor not-checked infra/remote/main.tf:4 not checked: module.vpc is not installed",
	}
	if !slices.Equal(got, want) || len(fingerprints) != len(want) || !fingerprints["f1"] {
		t.Errorf("got\n%s\nwith the fingerprints %v", strings.Join(got, "\n"), fingerprints)
	}
}

// junit returns the outcome of each case, and its text. It also checks the totals against the cases.
func junit(t *testing.T, r *report.Report, opts report.Options) (outcomes, texts map[string]string) {
	var doc struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Errors   int `xml:"errors,attr"`
		Skipped  int `xml:"skipped,attr"`
		Cases    []struct {
			Name  string `xml:"name,attr"`
			Parts []struct {
				XMLName xml.Name
				Text    string `xml:",chardata"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	must(t, xml.Unmarshal([]byte(written(t, "junit", r, opts)), &doc))
	outcomes, texts = map[string]string{}, map[string]string{}
	counts := map[string]int{}
	for _, c := range doc.Cases {
		outcomes[c.Name] = "pass"
		for _, part := range c.Parts {
			texts[c.Name] += part.Text
			if part.XMLName.Local != "system-out" {
				outcomes[c.Name] = part.XMLName.Local
				counts[part.XMLName.Local]++
			}
		}
	}
	if doc.Tests != len(doc.Cases) || doc.Failures != counts["failure"] || doc.Errors != counts["error"] ||
		doc.Skipped != counts["skipped"] {
		t.Errorf("the totals are wrong: %+v", doc)
	}
	return outcomes, texts
}

func TestJUnitOutcomes(t *testing.T) {
	usual := map[string]string{
		"clean":         "pass",
		"dev":           "failure",
		"my prod":       "failure",
		"old":           "skipped",
		"offline":       "error",
		"remote":        "skipped",
		"modules/spare": "skipped",
	}
	for _, c := range []struct {
		opts    report.Options
		changed map[string]string
	}{
		{report.Options{}, nil},
		{report.Options{FailOn: "never"}, nil},
		{report.Options{FailOn: report.Warning}, map[string]string{"clean": "failure"}},
		{report.Options{Strict: true}, map[string]string{"remote": "error"}},
	} {
		want := maps.Clone(usual)
		maps.Copy(want, c.changed)
		if got, _ := junit(t, review(), c.opts); !maps.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", c.opts, got, want)
		}
	}
	if got, _ := junit(t, parity(), report.Options{}); got["surprise"] != "failure" || got["skipped"] != "skipped" ||
		got["agreed"] != "pass" {
		t.Error(got)
	}
	stray := &report.Report{
		Findings: []report.Finding{{Rule: "a-rule", Severity: report.Error, Location: at(".lockaudit.hcl", 4)}},
	}
	if got, _ := junit(t, stray, report.Options{}); got["a-rule at .lockaudit.hcl:4"] != "failure" {
		t.Error(got)
	}
}

func TestJUnitGivesARootItsOwnShare(t *testing.T) {
	_, texts := junit(t, review(), report.Options{})
	contains(t, texts["my prod"], "add them", "-chdir='my prod'", "my prod/.terraform.lock.hcl:9")
	lacks(t, texts["my prod"], "dev")
	contains(t, texts["dev"], "no version satisfies both", "-chdir=dev")
	contains(t, texts["clean"], "module.dns floats")

	// Whose a command is does not depend on how it is spelled, and the steps keep their order.
	r := review()
	r.Roots[0].Path, r.Findings[1].Roots = ".", []string{".", "dev"}
	r.Findings[1].Steps = []report.Step{
		{Command: "lockaudit fix . dev"}, {Text: "or without -chdir=dev"}, {Command: "terraform get", Root: "."},
		{Command: "terragrunt run -- init", Root: "dev"},
	}
	_, texts = junit(t, r, report.Options{})
	contains(t, texts["dev"],
		"remedy: lockaudit fix . dev\n          or without -chdir=dev\n          terragrunt run -- init\n")
	lacks(t, texts["dev"], "terraform get")
	contains(t, texts["."], "or without -chdir=dev\n          terraform get\n")
	lacks(t, texts["."], "terragrunt")

	_, texts = junit(t, large(1000), report.Options{})
	contains(t, texts["root-0999"], "advice", "-chdir=root-0999")
	lacks(t, texts["root-0999"], "root-0000")
}

func TestMarkdown(t *testing.T) {
	contains(t, rendered(t, written(t, "markdown", review(), report.Options{})),
		"<h3>lockaudit: 2 new errors, 1 new warning, 2 roots not fully checked</h3>",
		"<li>aws 5.31.0 to 6.4.0, a major, in 2 roots</li>", "<td>my prod</td>\n<td>fail</td>",
		"7 findings from before")
	contains(t, written(t, "markdown", review(), showAll), "**suppressed error** `stale-selection`", "reason: frozen")
	contains(t, rendered(t, written(t, "markdown", parity(), report.Options{})),
		"<th>PREDICTED</th>\n<th>OBSERVED</th>")
	contains(t, written(t, "markdown", large(1000), report.Options{}), "998 more like this", "and 985 more: 985 fail")
}

func TestMarkdownFitsAComment(t *testing.T) {
	if testing.Short() {
		t.Skip("its reports are far beyond the limit of a comment, and take a second to write")
	}
	huge := hostileReport(strings.Repeat("é@`", 40_000))
	many := large(1500)
	many.Base = &report.Base{Changes: slices.Repeat([]report.Change{{Summary: "aws 1.0.0 to 2.0.0"}}, 5000)}
	for _, r := range []*report.Report{huge, many} {
		got := written(t, "markdown", r, showAll)
		if len(got) > 60_000 || got != strings.ToValidUTF8(got, "") {
			t.Errorf("%d bytes, or a character cut in two", len(got))
		}
		contains(t, rendered(t, got), "<h4>Findings</h4>", "<h4>Not checked</h4>")
	}
	got := written(t, "markdown", many, showAll)
	contains(t, got,
		fmt.Sprintf("Cut to fit a comment: %d more findings.", 1500-strings.Count(got, "`module-unlocked`")))
}

func TestHTML(t *testing.T) {
	got := written(t, "html", review(), report.Options{})
	contains(t, got, "<title>lockaudit: 2 new errors", "aws 5.31.0 to 6.4.0", "<dd>frozen", "no ceiling", `href="#f2"`,
		`id="f2"`, "Left out: 7")
	lacks(t, got, "http:", "https:", " src=", "url(", "ZgotmplZ")
	contains(t, written(t, "html", parity(), report.Options{}), "<th>Predicted<th>Observed",
		`data-states="pass differs"`)
	help := report.Options{
		Rules: []report.RuleHelp{{Name: "module-unlocked", Summary: "It floats", Reason: "No lock holds it."}},
	}
	contains(t, written(t, "html", review(), help), "It floats. No lock holds it.")
}

func TestHTMLSetsCommandsApartFromAdvice(t *testing.T) {
	steps := []report.Step{{Command: "lockaudit fix a"}, {Text: "or edit it"}}
	r := &report.Report{
		Findings: []report.Finding{{Severity: report.Error, Steps: steps}, {Severity: report.Error, Remedy: "by hand"}},
		Next:     &report.Next{Command: "lockaudit fix"},
	}
	contains(t, written(t, "html", r, report.Options{}), `<pre class="command">lockaudit fix a</pre><p>or edit it</p>`,
		"<p>by hand</p>", `Next: <code class="command">lockaudit fix</code>`)
}

func TestHTMLDrawsAConflictInItsDialect(t *testing.T) {
	bar := func(from, to string) string { return `class="range" x1="` + from + `%" x2="` + to + `%"` }
	for _, c := range []struct {
		subject           string
		constraints, want []string
	}{
		{
			aws, []string{"~> 4.0", ">= 5.7"},
			[]string{
				">5.7.0<", bar("25", "50"), bar("75", "100"), `<circle cx="50%"`, `<circle class="included" cx="75%"`,
			},
		},
		{aws, []string{"~> 2", "< 1.0"}, []string{bar("50", "75"), bar("0", "25")}},
		{"acme/eks/aws", []string{"~> 2", "< 1.0"}, []string{bar("66.6", "100")}},
		{"tofu", []string{">= 2.0, < 1.0"}, []string{bar("66.6", "100"), bar("0", "33.3")}},
		{aws, []string{"1.0.0", "!= 1.0.0"}, []string{`<circle class="included" cx="50%"`, `<circle cx="50%"`}},
	} {
		f := report.Finding{Subject: c.subject, Severity: report.Error}
		for _, constraint := range c.constraints {
			f.Conflict = append(f.Conflict, report.Evidence{Constraint: constraint})
		}
		_, body, _ := strings.Cut(written(t, "html", &report.Report{Findings: []report.Finding{f}}, report.Options{}),
			`class="picture"`)
		contains(t, body, c.want...)
	}
}

func TestHTMLNamesARuleOnceForARoot(t *testing.T) {
	r := review()
	r.Findings = slices.Repeat(r.Findings[2:3], 40)
	got := written(t, "html", r, report.Options{})
	contains(t, got, `href="#f1">module-unlocked &times;40</a>`, `href="#f40" hidden></a>`)
}

func TestAPredictedRefusalIsMarkedOnce(t *testing.T) {
	r := parity()
	r.Findings = []report.Finding{
		{Rule: "stale-selection", Severity: report.Error, Roots: []string{"stale-00", "surprise"}},
	}
	for _, format := range []string{"github", "gitlab"} {
		contains(t, written(t, format, r, report.Options{}), "refused by Terraform: stale-01,",
			"refused by Terraform: surprise")
	}
	contains(t, written(t, "markdown", r, report.Options{}), "refused by Terraform: stale-00,")
}

func TestAnEndReachesSARIFAndAnnotations(t *testing.T) {
	for _, c := range []struct {
		endLine, endColumn int
		annotation, region string
	}{
		{0, 0, "line=5,col=3,title", `{"startLine":5,"startColumn":3}`},
		{5, 9, "line=5,col=3,endLine=5,endColumn=9,title", `{"startLine":5,"startColumn":3,"endLine":5,"endColumn":9}`},
		{8, 2, "line=5,col=3,endLine=8,title", `{"startLine":5,"startColumn":3,"endLine":8,"endColumn":2}`},
	} {
		f := report.Finding{
			Rule:        "a-rule",
			Severity:    report.Error,
			Location:    at("main.tf", 5),
			Fingerprint: "one",
		}
		f.Location.EndLine, f.Location.EndColumn = c.endLine, c.endColumn
		r := &report.Report{Findings: []report.Finding{f}}
		contains(t, written(t, "github", r, report.Options{}), c.annotation)
		sarif := strings.Join(strings.Fields(written(t, "sarif", r, report.Options{})), "")
		contains(t, sarif, `"region":`+c.region, `"partialFingerprints":{"lockaudit/v2":"one"}`)
	}
}

func TestTheRemedyIsShownAsTextOnlyWhereThereAreNoSteps(t *testing.T) {
	r := review()
	r.Findings[1].Remedy = "ask the platform team\nor wait"
	lacks(t, written(t, "table", r, report.Options{}), "ask the platform team")
	r.Findings[1].Steps = nil
	contains(t, written(t, "table", r, report.Options{}), "remedy: ask the platform team\n          or wait\n")
}
