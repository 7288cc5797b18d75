// Package oci reads a repository of an OCI registry. oras-go speaks the protocol and logs in, and package web makes
// the requests, so that they have the same limits, retries and errors as all others.
package oci

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"path"
	"slices"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/errdef"
	"oras.land/oras-go/v2/registry"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// Repository is one repository, with the user's login for it. It is safe for concurrent use.
// Its methods take the words for what is asked, which their errors use.
type Repository struct {
	web     *web.Client
	address cliconfig.Repository
	login   *login
}

// Open returns a repository, and asks nobody yet.
func Open(client *web.Client, address cliconfig.Repository, config *cliconfig.Config) *Repository {
	return &Repository{client, address, newLogin(client, address, config)}
}

// maxTags ends a list whose pages never end.
const maxTags = 1 << 17

// Tags returns the tags from all pages of the list. A repository that the registry does not know has none.
func (r *Repository) Tags(ctx context.Context, what string) (tags []string, _ error) {
	seen := 0
	err := r.remote(what).Tags(ctx, "", func(page []string) error {
		tags, seen = append(tags, page...), seen+max(len(page), 100)
		if seen > maxTags {
			return r.request(new(url.URL), what).Malformed()
		}
		return nil
	})
	if err == nil || isUnknownRepository(err) {
		return tags, nil
	}
	return nil, r.diagnose(err, what)
}

// isUnknownRepository reports whether OpenTofu takes an error to mean that a repository does not exist.
func isUnknownRepository(err error) bool {
	isAboutName := func(e errcode.Error) bool {
		return e.Code == errcode.ErrorCodeNameUnknown || e.Code == errcode.ErrorCodeNameInvalid
	}
	refusal, ok := errors.AsType[*errcode.ErrorResponse](err)
	return ok && (len(refusal.Errors) == 0 && refusal.StatusCode == http.StatusNotFound ||
		slices.ContainsFunc(refusal.Errors, isAboutName))
}

// Index returns the document that a tag names, read as an index. It reports false if there is no such tag.
func (r *Repository) Index(ctx context.Context, tag, what string) (index ocispec.Index, found bool, _ error) {
	described, body, err := r.remote(what).FetchReference(ctx, tag)
	if errors.Is(err, errdef.ErrNotFound) {
		return index, false, nil
	}
	if err == nil {
		err = decode(described, body, &index)
	}
	if index.MediaType != described.MediaType { // OpenTofu goes by both
		index.MediaType = ""
	}
	return index, true, r.diagnose(err, what)
}

// Manifest returns a manifest that an index lists. If that is gone, [web.IsGone] holds for the error.
func (r *Repository) Manifest(
	ctx context.Context, listed ocispec.Descriptor, what string,
) (m ocispec.Manifest, _ error) {
	if listed.Digest.Validate() != nil {
		return m, r.request(new(url.URL), what).Malformed()
	}
	request := r.at("manifests", listed, what)
	request.Accept = listed.MediaType
	reply, err := r.web.Get(ctx, request)
	if err == nil {
		err = decode(listed, io.NopCloser(bytes.NewReader(reply.Body)), &m)
	}
	return m, r.diagnose(err, what)
}

// Blob returns the request for a layer, whose digest must be valid.
func (r *Repository) Blob(layer ocispec.Descriptor, what string) web.Request {
	return r.at("blobs", layer, what)
}

// at makes the request for something that is named by its digest.
func (r *Repository) at(kind string, d ocispec.Descriptor, what string) web.Request {
	name := path.Join("/v2", r.address.Name, kind, d.Digest.String())
	return r.request(&url.URL{Scheme: "https", Host: r.address.Host, Path: name}, what)
}

func (r *Repository) request(u *url.URL, what string) web.Request {
	hint := "run docker login " + r.address.Host + ", or put a valid login in an oci_credentials block"
	return web.Request{URL: u, What: what, Host: r.address.Host, LoginHint: hint, Sender: r.login}
}

// decode reads a JSON document, and checks it against its size and digest.
func decode[T any](described ocispec.Descriptor, body io.ReadCloser, into *T) error {
	defer func() { _ = body.Close() }() // it is in memory
	document, err := content.ReadAll(body, described)
	if err != nil {
		return err
	}
	return json.Unmarshal(document, into)
}

// diagnose turns an error of oras-go into a diagnostic. Its own words are left out, since they hold URLs.
func (r *Repository) diagnose(err error, what string) error {
	if refusal, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		return diag.Unanswered.Errorf("check the repository_template, and that the repository exists",
			"%s answered HTTP %d for %s", r.address.Host, refusal.StatusCode, what)
	}
	if err == nil || errors.As(err, new(*diag.Diagnostic)) {
		return err
	}
	return r.request(new(url.URL), what).Malformed()
}

// remote returns the repository as oras-go takes it.
func (r *Repository) remote(what string) *remote.Repository {
	return &remote.Repository{
		Reference: registry.Reference{Registry: r.address.Host, Repository: r.address.Name},
		Client:    documents{r, what},
	}
}

// documents gets what oras-go asks for through package web, which asks for each URL once in a run.
type documents struct {
	*Repository
	what string
}

func (d documents) Do(asked *http.Request) (*http.Response, error) {
	request := d.request(asked.URL, d.what)
	request.Accept = asked.Header.Get("Accept")
	reply, err := d.web.Get(asked.Context(), request)
	if status, body := web.Refusal(err); status == http.StatusNotFound || status == http.StatusBadRequest {
		reply, err = &web.Reply{Status: status, Body: body}, nil // the body says what is missing
	}
	if err != nil {
		return nil, err
	}
	return &http.Response{
		Request:       asked,
		StatusCode:    reply.Status,
		Header:        reply.Header,
		ContentLength: int64(len(reply.Body)),
		Body:          io.NopCloser(bytes.NewReader(reply.Body)),
	}, nil
}
