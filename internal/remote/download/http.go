package download

import (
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

// referrerOfArchive returns the referrer of an archive's URL, given how to find the module's source in a document.
func referrerOfArchive(document web.Request, find func(*web.Reply) string) *web.Referrer {
	return &web.Referrer{Document: document, Find: func(reply *web.Reply) *url.URL {
		s, err := source.ParseRemote(find(reply))
		if err != nil || s.Kind != source.HTTP {
			return nil
		}
		r, _ := httpRequest(s, "", nil) // it has no URL if it fails
		return r.URL
	}}
}

var errNoSuchFormat = &diag.Diagnostic{
	Kind:    diag.Unavailable,
	Message: "init unpacks no module from an archive of that format",
	Hint:    "publish it as a .zip or a .tar.gz",
}

// fetchArchive downloads an archive, unless the source names its checksum and the cache has that one.
func (f *Fetcher) fetchArchive(ctx context.Context, s source.Source, format string, via redirects) (Module, error) {
	checksum := s.Parameter("checksum")
	switch {
	case slices.Contains(singleFiles, format), format == "":
		return Module{}, errNoSuchFormat
	case unpackers[format] == nil:
		return Module{}, ErrUnsupported
	}
	r, err := httpRequest(s, via.what, nil)
	if err != nil {
		return Module{}, err
	}
	r.Referrer = via.referrer
	var m Module
	key := ""
	use := func(archive *io.SectionReader) (err error) {
		if err := verifyChecksum(checksum, archive); err != nil {
			return err
		}
		m, err = f.readArchive(key, archive, unpackers[format], via.what)
		return err
	}
	if s.Kind == source.File {
		err = withFile(strings.TrimPrefix(s.Address, "file://"), use)
		return m, err
	}
	if s.HasDigest() {
		key = fmt.Sprintln(source.Source{Kind: s.Kind, Address: s.Address}.Identity(), format, checksum)
	}
	if m, cached := f.store.load(key); cached {
		return m, nil
	}
	err = f.session.Web.Download(ctx, r, maxArchiveSize, use)
	return m, err
}

// fetchHostedPackage downloads an archive that a registry serves itself.
func (f *Fetcher) fetchHostedPackage(ctx context.Context, r web.Request) (Module, error) {
	return f.archives.Get(archiveKey{source: source.Source{Address: r.URL.String()}}, func() (m Module, _ error) {
		err := f.session.Web.Download(ctx, r, maxArchiveSize, func(archive *io.SectionReader) (err error) {
			m, err = f.readArchive("", archive, unpackByContent, r.What)
			return err
		})
		return m, err
	})
}

// readArchive returns the module in an archive. key is for the cache, and is "" unless the source fixes the content.
func (f *Fetcher) readArchive(key string, archive *io.SectionReader, format unpacker, what string) (Module, error) {
	if key == "" && f.store.whole != nil { // a record of the module lock can lead to it
		digest, err := digestOf(sha256.New(), archive)
		if err != nil {
			return Module{}, err
		}
		key = "archive " + digest
	}
	return f.store.collect(key, func(c *content) error {
		if err := format(c, archive); err != nil {
			return diag.Unanswered.Errorf("check the address, or tell whoever publishes it",
				"the archive of %s cannot be unpacked: %v", what, err)
		}
		return nil
	})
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
		if digest, err := digestOf(newHash(), archive); err != nil || digest == wanted {
			return err
		}
	}
	return errWrongChecksum
}

var errWrongChecksum = &diag.Diagnostic{
	Kind:    diag.WrongChecksum,
	Message: "the archive does not have the checksum in the source",
	Hint:    "find out why it changed before you change the checksum",
}

// digestOf returns the hash of an archive, in hex.
func digestOf(h hash.Hash, archive *io.SectionReader) (string, error) {
	_, err := io.Copy(h, io.NewSectionReader(archive, 0, archive.Size()))
	return hex.EncodeToString(h.Sum(nil)), err
}
