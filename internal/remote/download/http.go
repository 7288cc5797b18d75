package download

import (
	"bytes"
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"net/url"
	"os"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

const maxArchiveSize = 512 << 20

// httpRequest makes the request for a source. It drops the parameters archive and checksum, which are not meant for the
// server, and appends those in added.
func httpRequest(s source.Source, what string, added url.Values) (web.Request, error) {
	u, err := url.Parse(s.Address)
	if err != nil {
		return web.Request{}, &diag.Diagnostic{Kind: diag.Unavailable, Message: "its address is not a URL"}
	}
	u.RawQuery = s.Query
	if query := u.Query(); len(added) > 0 || query.Has("archive") || query.Has("checksum") {
		query.Del("archive")
		query.Del("checksum")
		u.RawQuery = strings.Trim(query.Encode()+"&"+added.Encode(), "&")
	}
	return web.Request{URL: u, What: what}.WithNetrc(), nil
}

// askLocation asks an HTTP source that is not an archive for the module's real location.
func (f *Fetcher) askLocation(ctx context.Context, s source.Source, what string) (string, error) {
	r, err := httpRequest(s, what, url.Values{"terraform-get": {"1"}})
	if err != nil {
		return "", err
	}
	reply, err := f.session.Web.Get(ctx, r)
	if err != nil {
		return "", err
	}
	if location := cmp.Or(reply.Header.Get("X-Terraform-Get"), metaLocation(reply.Body)); location != "" {
		return reply.Resolve(location), nil
	}
	hint := "start the source with git:: for a repository, or add ?archive=zip or the like for an archive"
	if r.RejectHTML(reply.Body) != nil { // it may be a sign-in page, which CI does not get
		return "", diag.Unanswered.Errorf(hint, "%s does not say where %s is", r.URL.Host, r.What)
	}
	if s.Archive() != "" {
		return "", errNoSuchFormat
	}
	return "", &diag.Diagnostic{
		Kind:    diag.Unavailable,
		Message: "its address is not that of an archive, and the server does not point to another",
		Hint:    hint,
	}
}

var errNoSuchFormat = &diag.Diagnostic{
	Kind:    diag.Unavailable,
	Message: "init unpacks no module from an archive of that format",
	Hint:    "publish it as a .zip or a .tar.gz",
}

// metaLocation returns the content of a page's <meta name="terraform-get">, or "".
func metaLocation(page []byte) string {
	for tags := html.NewTokenizer(bytes.NewReader(page)); tags.Next() != html.ErrorToken; {
		tag, attributes := tags.Token(), map[string]string{}
		for _, a := range tag.Attr {
			attributes[a.Key] = a.Val
		}
		if tag.Data == "meta" && attributes["name"] == "terraform-get" {
			return attributes["content"]
		}
	}
	return ""
}

// fetchArchive downloads an archive, unless the source names its checksum and the cache has that one.
func (f *Fetcher) fetchArchive(ctx context.Context, s source.Source, format, what string) (Module, error) {
	checksum := s.Parameter("checksum")
	switch {
	case slices.Contains(singleFiles, format), format == "":
		return Module{}, errNoSuchFormat
	case unpackers[format] == nil || strings.HasPrefix(checksum, "file:"):
		return Module{}, ErrUnsupported
	}
	r, err := httpRequest(s, what, nil)
	if err != nil {
		return Module{}, err
	}
	c := new(content)
	use := c.verifyAndUnpack(unpackers[format], checksum, what)
	if s.Kind == source.File {
		err = withFile(strings.TrimPrefix(s.Address, "file://"), use)
		return c.module(), err
	}
	key := fmt.Sprintln(source.Source{Kind: s.Kind, Address: s.Address}.Identity(), format, checksum)
	if m, cached := f.store.load(key); cached {
		return m, nil
	}
	err = f.session.Web.Download(ctx, r, maxArchiveSize, use)
	if err == nil && checksum != "" {
		f.store.save(key, c)
	}
	return c.module(), err
}

// fetchHostedPackage downloads an archive that a registry serves itself.
func (f *Fetcher) fetchHostedPackage(ctx context.Context, r web.Request) (Module, error) {
	return f.archives.Get(archiveKey{source: source.Source{Address: r.URL.String()}}, func() (Module, error) {
		c := new(content)
		err := f.session.Web.Download(ctx, r, maxArchiveSize, c.verifyAndUnpack(unpackByContent, "", r.What))
		return c.module(), err
	})
}

// verifyAndUnpack returns a function that checks an archive and adds its entries.
func (c *content) verifyAndUnpack(unpack unpacker, checksum, what string) func(*io.SectionReader) error {
	return func(archive *io.SectionReader) error {
		if err := verifyChecksum(checksum, archive); err != nil {
			return err
		}
		if err := unpack(c, archive); err != nil {
			return diag.Unanswered.Errorf("check the address, or tell whoever publishes it",
				"the archive of %s cannot be unpacked: %v", what, err)
		}
		return nil
	}
}

// withFile opens an archive on this machine, and passes it to use.
func withFile(name string, use func(*io.SectionReader) error) error {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() {
		return &diag.Diagnostic{Kind: diag.Unavailable, Message: "there is no such file", Hint: "correct the source"}
	}
	f, err := os.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = f.Close() }() // the file was only read
	return use(io.NewSectionReader(f, 0, info.Size()))
}

// hashByLength gives the algorithm of a checksum by its length in hex, whether or not a
// prefix such as "sha256:" names it.
var hashByLength = map[int]func() hash.Hash{32: md5.New, 40: sha1.New, 64: sha256.New, 128: sha512.New}

// verifyChecksum compares an archive with the checksum in its source, if that has one.
func verifyChecksum(checksum string, archive *io.SectionReader) error {
	if checksum == "" {
		return nil
	}
	wanted := strings.ToLower(checksum[strings.Index(checksum, ":")+1:])
	if newHash := hashByLength[len(wanted)]; newHash != nil {
		h := newHash()
		if _, err := io.Copy(h, io.NewSectionReader(archive, 0, archive.Size())); err != nil {
			return err
		}
		if hex.EncodeToString(h.Sum(nil)) == wanted {
			return nil
		}
	}
	return &diag.Diagnostic{
		Kind:    diag.WrongChecksum,
		Message: "the archive does not have the checksum in the source",
		Hint:    "find out why it changed before you change the checksum",
	}
}
