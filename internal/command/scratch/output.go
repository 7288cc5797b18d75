package scratch

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

var (
	address = lazyregexp.New(`[^\s"'(]*(://|\?\w+=)[^\s"']*`)
	snippet = lazyregexp.New(`(?m)^ +\d+: .*$`)
	blanks  = lazyregexp.New(`\n\s*\n\s*\n`)
)

// CleanOutput makes init's output fit for a report. It drops credentials, the scratch folder's path, and everything
// before the first error.
func CleanOutput(output, scratch string) string {
	if start := strings.Index("\n"+output, "\nError: "); start >= 0 {
		output = output[start:]
	}
	output = address.ReplaceAllStringFunc(strings.ReplaceAll(output, scratch, ""), source.Redact)
	return strings.TrimSpace(blanks.ReplaceAllString(output, "\n\n"))
}

// environmentErrors matches what Go, git, Terraform and OpenTofu say when the network or this machine has failed. Such
// an error says nothing about the root.
var environmentErrors = lazyregexp.New(`(?i)` + strings.Join([]string{
	`dial tcp`, `no such host`, `connection (refused|reset|timed out)`, `network is unreachable`, `proxyconnect`,
	`i/o timeout`, `Client\.Timeout`, `deadline exceeded`, `TLS handshake`, `\stls: `, `x509: `, `: (unexpected )?EOF`,
	`incorrect response size`,
	`giving up after`, `failed after \d+ attempts`,
	`\b(401 Unauthorized|403 Forbidden|429 Too Many|5\d\d (Internal|Bad|Service|Gateway))`,
	`(response code|returned error): (40[13]|429|5\d\d)`, `requires authentication`,
	`rejected the given authentication`, `invalid character '<'`,
	`could not resolve host`, `unable to access`, `could not read (username|from remote)`, `authentication failed`,
	`permission denied \(`,
	`no space left on device`,
}, "|"))

// FindEnvironmentError returns the paragraph of init's output that shows an error of the network or of this machine, on
// one line, or "". It passes over quoted lines of configuration.
func FindEnvironmentError(output string) string {
	for paragraph := range strings.SplitSeq(snippet.ReplaceAllString(output, ""), "\n\n") {
		if line := strings.Join(strings.Fields(paragraph), " "); environmentErrors.MatchString(line) {
			return source.RedactMessage(line)
		}
	}
	return ""
}
