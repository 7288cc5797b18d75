package render

import (
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html"
	"html/template"
	"io"

	"github.com/lockaudit/lockaudit/internal/version"
)

//go:embed base.css
var baseStyle string

// WebPage holds the parts of one kind of HTML report. Style and Script are not escaped, so they must
// never hold a repository's text.
type WebPage struct {
	Title         string
	Style, Script string
	Body          *template.Template
}

// securityPolicy lets only the page's own script run, so that a mistake in escaping cannot run another.
const securityPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-%s'"

const head = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>%s</title>
<style>%s%s</style>
`

const tail = `<footer class="dim">lockaudit %s</footer>
<script>%s</script>
</html>
`

// HTML writes the page for some data, as a single file that can make no network request.
func HTML[T any](w io.Writer, page WebPage, data T) error {
	digest := sha256.Sum256([]byte(page.Script))
	policy := fmt.Sprintf(securityPolicy, base64.StdEncoding.EncodeToString(digest[:]))
	if _, err := fmt.Fprintf(w, head, policy, html.EscapeString(page.Title), baseStyle, page.Style); err != nil {
		return err
	}
	if err := page.Body.Execute(w, data); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, tail, version.Number, page.Script)
	return err
}
