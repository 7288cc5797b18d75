package download

import (
	"bytes"
	"cmp"
	"context"
	"encoding/xml"
	"net/url"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// fetchByPage fetches an HTTP source that is not an archive, and so has to point to the module's real location.
func (f *Fetcher) fetchByPage(ctx context.Context, by Caller, s source.Source, via redirects) (Module, error) {
	r, err := httpRequest(s, via.what, url.Values{"terraform-get": {"1"}})
	if err != nil {
		return Module{}, err
	}
	reply, err := f.session.Web.Get(ctx, r)
	if err != nil {
		return Module{}, err
	}
	const hint = "start the source with git:: for a repository, or add ?archive=zip or the like for an archive"
	switch location := pageLocation(reply); {
	case location != "" && !by.takesFromPage(location):
		return Module{}, diag.Unavailable.Errorf("have that page give a full URL",
			"its page points to a relative path or a shorthand, and init follows neither")
	case location != "":
		via.byPage, via.referrer = true, referrerOfArchive(r, pageLocation)
		return f.follow(ctx, by, location, s.Subdir, via)
	case r.RejectHTML(reply.Body) != nil: // it may be a sign-in page, which CI does not get
		return Module{}, diag.Unanswered.Errorf(hint, "%s does not say where %s is", r.URL.Host, r.What)
	case s.Archive() != "":
		return Module{}, errNoSuchFormat
	}
	return Module{}, diag.Unavailable.Errorf(hint,
		"its address is not that of an archive, and the server does not point to another")
}

var fullURL = lazyregexp.New(`^(\w+::)?[\w+.-]+://`)

// takesFromPage reports whether the caller follows a page's location. Only Terragrunt expands a shorthand there.
func (c Caller) takesFromPage(location string) bool {
	return fullURL.MatchString(location) || c.Terragrunt && !source.IsRelativeURL(location)
}

// pageLocation returns the source that a page points to, or "".
func pageLocation(reply *web.Reply) string {
	return cmp.Or(reply.Header.Get("X-Terraform-Get"), metaLocation(reply.Body))
}

// metaLocation returns the content of a page's <meta name="terraform-get">, or "". The engines read the page as loose
// XML, and only to the end of its head, so they miss some tags that a browser would find.
func metaLocation(page []byte) string {
	tokens := xml.NewDecoder(bytes.NewReader(page))
	tokens.Strict = false
	for {
		token, err := tokens.Token()
		start, _ := token.(xml.StartElement)
		end, _ := token.(xml.EndElement)
		if err != nil || strings.EqualFold(start.Name.Local, "body") || strings.EqualFold(end.Name.Local, "head") {
			return ""
		}
		attributes := map[string]string{}
		for _, a := range start.Attr {
			attributes[strings.ToLower(a.Name.Local)] = a.Value
		}
		isMeta := strings.EqualFold(start.Name.Local, "meta")
		if isMeta && attributes["name"] == "terraform-get" && attributes["content"] != "" {
			return attributes["content"]
		}
	}
}
