package report_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/owenrumney/go-sarif/v3/pkg/report/v210/sarif"

	"github.com/lockaudit/lockaudit/report"
)

// sarifOf returns a report's SARIF as text and parsed, and the warnings that writing it gave.
func sarifOf(t *testing.T, r *report.Report, opts report.Options) (text string, run *sarif.Run, warnings string) {
	opts.Warn = func(message string) { warnings += message }
	text = written(t, "sarif", r, opts)
	var log sarif.Report
	must(t, json.Unmarshal([]byte(text), &log))
	return text, log.Runs[0], warnings
}

func findings(n int, severity report.Severity) (all []report.Finding) {
	for i := range n {
		all = append(all, report.Finding{Rule: "a", Severity: severity, Message: "b", Location: at("main.tf", i+1)})
	}
	return all
}

func TestSARIFKeepsTheWorstFindings(t *testing.T) {
	r := &report.Report{Findings: findings(5000, report.Note)}
	if _, run, warnings := sarifOf(t, r, report.Options{}); len(run.Results) != 5000 || warnings != "" {
		t.Errorf("at the limit: %d results, and %q", len(run.Results), warnings)
	}
	r.Findings = append(r.Findings, findings(2, report.Error)...)
	r.Suppressed = []report.Finding{{Rule: "a", Severity: report.Error, Message: "b", Ignored: "frozen"}}
	text, run, warnings := sarifOf(t, r, report.Options{})
	if len(run.Results) != 5000 || run.Results[1].Level != "error" || r.Findings[0].Severity != report.Note {
		t.Errorf("%d results, or the errors are not first, or the report was reordered", len(run.Results))
	}
	contains(t, warnings, "leaves out 2 notes, 1 suppressed finding,")
	contains(t, text, warnings)
	must(t, validate(t, sarifSchema(t), text))
	if _, run, warnings := sarifOf(t, r, report.Options{AllSARIF: true}); len(run.Results) != 5003 || warnings != "" {
		t.Errorf("with no limit: %d results, and %q", len(run.Results), warnings)
	}
}

func TestSARIFFitsAnUpload(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs up to a limit")
	}
	r := &report.Report{Findings: findings(110, report.Error)}
	noise, random := make([]byte, 100_000), rand.NewChaCha8([32]byte{})
	for i := range r.Findings {
		_, _ = random.Read(noise) // it never fails
		r.Findings[i].Message = base64.StdEncoding.EncodeToString(noise)
	}
	text, run, warnings := sarifOf(t, r, report.Options{})
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write([]byte(text))
	must(t, err)
	must(t, w.Close())
	if size := base64.StdEncoding.EncodedLen(packed.Len()); size > 10_000_000 || len(run.Results) < 60 {
		t.Errorf("%d results in %d bytes", len(run.Results), size)
	}
	contains(t, warnings, fmt.Sprintf("leaves out %d errors", 110-len(run.Results)))
}

func TestSARIFCutsLocationsAndDescriptions(t *testing.T) {
	r := &report.Report{Findings: findings(1, report.Error)}
	for i := range 1200 {
		r.Findings[0].Related = append(r.Findings[0].Related, report.Evidence{Location: at("other.tf", i+1)})
	}
	long := strings.Repeat("é", 2000)
	_, run, _ := sarifOf(t, r, report.Options{Rules: []report.RuleHelp{{Name: "a", Summary: long, Reason: long}}})
	result, rule := run.Results[0], run.Tool.Driver.Rules[0]
	if n := len(result.Locations) + len(result.RelatedLocations); n != 100 {
		t.Errorf("%d locations", n)
	}
	contains(t, *result.Message.Text, "1101 related lines")
	contains(t, *rule.Help.Text, long)
	for _, description := range []string{*rule.ShortDescription.Text, *rule.FullDescription.Text} {
		if n := utf8.RuneCountInString(description); n != 1024 {
			t.Errorf("a description of %d characters", n)
		}
	}
}
