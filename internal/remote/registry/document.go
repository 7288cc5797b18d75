package registry

import (
	"encoding/json"
	"fmt"
	"mime"
	"net/url"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// This file has what the readers of registries' and mirrors' documents share.

// optional is a field that the engines do not read, so a server may give it any form. It is zero unless it has ours.
type optional[T any] struct{ value T }

func (o *optional[T]) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &o.value) != nil {
		o.value = *new(T)
	}
	return nil
}

// The engines follow only so many redirects to these documents.
const (
	maxDiscoveryRedirects = 3
	maxMirrorRedirects    = 5
)

// whyRefused says why the engines refuse a discovery document or a mirror's, however sound its content, or returns "".
// They are less strict with the other documents of a registry.
func whyRefused(reply *web.Reply, maxRedirects int) (fault, hint string) {
	mediaType, _, err := mime.ParseMediaType(reply.Header.Get("Content-Type"))
	switch {
	case err != nil || mediaType != "application/json":
		return "without the Content-Type application/json, which init demands",
			"have the server send that type; in a bucket, set it on each .json file"
	case reply.Redirects > maxRedirects:
		return fmt.Sprintf("after %d redirects, and init follows only %d", reply.Redirects, maxRedirects),
			"name the address that they lead to, or tell whoever runs that server"
	}
	return "", ""
}

// resolveHTTPURL resolves a link in a document, and reports whether the result is an http or https URL.
func resolveHTTPURL(document *url.URL, written string) (*url.URL, bool) {
	if written == "" {
		return nil, false
	}
	u, err := document.Parse(written)
	return u, err == nil && (u.Scheme == "https" || u.Scheme == "http")
}

// below returns the URL of a document below a base URL. As in the engines, a base that does not end in a slash loses
// its last part.
func below(base *url.URL, parts ...string) *url.URL {
	return base.ResolveReference(&url.URL{Path: "./" + strings.Join(parts, "/")})
}

// losesLastPart reports whether [below] drops something of a base URL.
func losesLastPart(base *url.URL) bool { return base.Path != "" && !strings.HasSuffix(base.Path, "/") }

// linkIn returns the referrer of a link that pick finds in a JSON document.
func linkIn[T any](document web.Request, pick func(T) string) *web.Referrer {
	return &web.Referrer{Document: document, Find: func(reply *web.Reply) *url.URL {
		var content T
		if !web.DecodeJSON(reply, &content) {
			return nil
		}
		if link, ok := resolveHTTPURL(reply.URL, pick(content)); ok {
			return link
		}
		return nil
	}}
}

// maxNoticeLength is in characters. It keeps a registry from filling a report.
const maxNoticeLength = 400

// notice returns some free text of a registry as one short line.
func notice(text string) string {
	line := []rune(source.RedactMessage(strings.Join(strings.Fields(text), " ")))
	if len(line) > maxNoticeLength {
		return string(line[:maxNoticeLength]) + "..."
	}
	return string(line)
}
