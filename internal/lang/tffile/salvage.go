package tffile

import (
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

var (
	backendText  = lazyregexp.New(`(?m)^[^#\n]*\b(backend\s+"|cloud\s*\{|(backend|cloud)"\s*:)`)
	providerText = lazyregexp.New(`(?m)^\W*provider(\s+"|"\s*:\s*[{\[])`)
	sourceText   = lazyregexp.New(`\bsource"?\s*[=:]\s*("\.\.?/[^"\n]*")`)
)

const maxSalvaged = 1 << 20 // bytes, since the patterns are slow

// salvage picks out of a broken file's text what discovery looks for: a backend, a provider block and local calls.
// Otherwise one typing error would hide a root, and turn the modules that it calls into roots.
func salvage(d *decoder, src []byte) {
	src = syntax.Decode(src[:min(len(src), maxSalvaged)])
	if backendText.Match(src) {
		d.Backends = append(d.Backends, diag.Start(d.target))
	}
	if providerText.Match(src) {
		d.Providers = append(d.Providers, Provider{})
	}
	for _, match := range sourceText.FindAllSubmatch(src, -1) {
		d.Calls = append(d.Calls, Call{Source: &Expression{Text: string(match[1])}})
	}
}
