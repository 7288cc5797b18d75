package web

import (
	"context"
	"net/http"
	"net/url"
)

// Referrer is the document in which a server has named a file. Such a link may be signed and last only seconds. The
// engines use it at once, but here it may wait for its turn, so a link that is refused is asked for once more.
type Referrer struct {
	Document Request
	// Find returns the link in a fresh copy of the document, or nil.
	Find func(*Reply) *url.URL
}

// renewLink returns the link that the request's referrer gives now, if another one may get past a failure, or nil.
// Storage services refuse an expired link with 400, 401, 403, 404 or 410, and none says so in a common form.
func (c *Client) renewLink(ctx context.Context, r Request, failed *failedTry) *url.URL {
	if r.Referrer == nil || failed.class != permanent || failed.status/100 != http.StatusBadRequest/100 {
		return nil
	}
	// The caller's slot serves for this request too. To wait for another could hold up every slot's holder for ever.
	reply, err := c.getAnew(ctx, r.Referrer.Document)
	if err != nil {
		return nil
	}
	if link := r.Referrer.Find(reply); link != nil && link.String() != r.URL.String() {
		return link
	}
	return nil
}
