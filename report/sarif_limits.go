package report

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// The limits of GitHub's code scanning. Its others are out of reach, since a log has one run, one rule for each of
// lockaudit's, and no tags, extensions or thread flows.
const (
	resultsInRun     = 5000 // it drops further ones, and refuses a file with over 25,000
	relatedInResult  = 99   // it keeps 100 locations with the result's own, and refuses a file with over 1,000
	descriptionRunes = 1024
	// It takes 10 MB after gzip. The rest is room for base64, and for the fingerprints that the uploader adds.
	gzippedBytes = 7_000_000
)

// fitSARIF returns the log that encode makes of as many of the findings as code scanning takes, and their number.
func fitSARIF(findings int, encode func(kept int) ([]byte, error)) (log []byte, kept int, err error) {
	kept = min(findings, resultsInRun)
	for {
		log, err = encode(kept)
		if err != nil || len(log) <= gzippedBytes || kept == 0 {
			return log, kept, err
		}
		size, err := gzippedSize(log)
		if err != nil || size <= gzippedBytes {
			return log, kept, err
		}
		kept = int(0.95 * float64(kept) * gzippedBytes / float64(size))
	}
}

func gzippedSize(content []byte) (int, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(content); err != nil {
		return 0, err
	}
	err := w.Close()
	return packed.Len(), err
}

// describeOmitted says which findings a log lacks, and how to get them.
func describeOmitted(omitted []Finding) string {
	var counts []string
	kind := func(f Finding) string {
		if f.Ignored != "" {
			return "suppressed finding"
		}
		return string(f.Severity)
	}
	for _, group := range text.GroupBy(omitted, kind) {
		counts = append(counts, text.Count(len(group), kind(group[0])))
	}
	return fmt.Sprintf("the SARIF leaves out %s, to stay within GitHub's limits of %d results and 10 MB: "+
		"--sarif-all and --format json have every finding", strings.Join(counts, ", "), resultsInRun)
}

// sarifDescription returns a rule's description, with an ellipsis where it had to be cut.
func sarifDescription(s string) sarifMessage {
	message := sarifText(s)
	if runes := []rune(message.Text); len(runes) > descriptionRunes {
		message.Text = strings.TrimRight(string(runes[:descriptionRunes-1]), "{}") + "…" // half a pair is no text
	}
	return message
}
