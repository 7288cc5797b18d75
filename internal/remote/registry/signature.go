package registry

import (
	"bytes"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	pgperrors "github.com/ProtonMail/go-crypto/openpgp/errors"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

type signingKey struct {
	Armor string `json:"ascii_armor"`
	Trust string `json:"trust_signature"` // HashiCorp's signature of a partner's key
}

// checksums maps the name of each file in a release to its zh.
type checksums map[string]lockfile.Hash

// signedSums downloads a release's SHA256SUMS and verifies its signature. about is the answer to asked,
// and has come from the URL at.
func (d direct) signedSums(
	ctx context.Context, v Version, about downloadDocument, asked web.Request, at *url.URL,
) (checksums, error) {
	get := func(link func(downloadDocument) string, what string) ([]byte, error) {
		u, ok := resolveHTTPURL(at, link(about))
		if !ok {
			return nil, untrustedError("%s names no %s of %s", v.Provider.Host, what, v)
		}
		r := web.Request{URL: u, What: "the " + what + " of " + v.String(), Referrer: linkIn(asked, link)}
		reply, err := d.Web.Get(ctx, r)
		if err != nil {
			return nil, blameDeletion(err, d, v, what)
		}
		return reply.Body, r.RejectHTML(reply.Body)
	}
	sums, err := get(downloadDocument.sumsLink, "SHA256SUMS")
	if err != nil {
		return nil, err
	}
	keys := about.SigningKeys.Keys
	isChecked := len(keys) > 0 || !d.acceptsUnsigned(v.Provider)
	if !isChecked && about.SignatureURL == "" { // an empty link leads to the document itself, which is there
		return parseSums(string(sums)), nil
	}
	signature, err := get(downloadDocument.signatureLink, "signature") // OpenTofu wants it even with no key
	if err == nil && isChecked {
		err = d.verifySignature(v, keys, sums, signature)
	}
	return parseSums(string(sums)), err
}

// acceptsUnsigned reports whether a provider may be installed unsigned, and its unsigned hashes recorded.
// OpenTofu allows that for its own registry, which lacks the keys of many providers.
func (a Program) acceptsUnsigned(provider lockfile.Address) bool {
	return a.Has(feature.UnsignedProviders) && provider.Host == a.Engine.Host() &&
		os.Getenv("OPENTOFU_ENFORCE_GPG_VALIDATION") != "true"
}

// verifySignature checks that one of the keys has signed sums. It tries them in order, and as in the engines, a key
// that cannot be read ends the search.
func (a Program) verifySignature(v Version, keys []signingKey, sums, signature []byte) error {
	rejected := untrustedError(
		"the SHA256SUMS of %s has a bad signature: no key that %s lists has made it", v, v.Provider.Host)
	for _, key := range keys {
		ring, err := openpgp.ReadArmoredKeyRing(strings.NewReader(key.Armor))
		if err != nil {
			return untrustedError("%s lists a signing key for %s that cannot be read", v.Provider.Host, v)
		}
		signer, err := openpgp.CheckDetachedSignature(ring, bytes.NewReader(sums), bytes.NewReader(signature), nil)
		if errors.Is(err, pgperrors.ErrKeyExpired) || errors.Is(err, pgperrors.ErrSignatureExpired) {
			var refused bool
			rejected, refused = a.refuseExpired(v, err)
			if !refused {
				err = nil
			}
		}
		switch {
		case err != nil:
		case a.Has(feature.TrustSignatures) && !key.mayBeTrusted(signer):
			return untrustedError("the key that signed %s has a trust_signature that HashiCorp has not made, "+
				"and Terraform refuses it for that", v)
		default:
			return nil
		}
	}
	return rejected
}

// refuseExpired reports whether the engine refuses a valid signature that has expired, or whose key has. It also
// returns the diagnostic for that.
func (a Program) refuseExpired(v Version, expiry error) (_ *diag.Diagnostic, refused bool) {
	const strict = "OPENTOFU_ENFORCE_GPG_EXPIRATION"
	keyExpired := errors.Is(expiry, pgperrors.ErrKeyExpired)
	what := "the signature of"
	if keyExpired {
		what = "the key that signed"
	}
	switch {
	case a.Has(feature.OptionalExpiry):
		d := diag.Uninstallable.Errorf("move to a version that is signed anew, or unset "+strict,
			"%s %s has expired, and %s is set", what, v, strict)
		return d, os.Getenv(strict) == "true"
	case !a.Has(feature.SignatureExpiry):
		return nil, false
	case keyExpired:
		d := diag.Uninstallable.Errorf("use Terraform 1.6.1 or later",
			"%s %s has expired, which Terraform 1.6.0 alone refuses", what, v)
		return d, feature.ExpiredKeysRefused.Affects(a.Engine, a.Version)
	}
	const hint = "move to a version that is signed anew, or tell its publisher"
	return diag.Uninstallable.Errorf(hint, "%s %s has expired", what, v), true
}

// The IDs of the keys with which HashiCorp signs its own releases, and the keys of its partners.
const (
	hashiCorpKey = 0x34365D9472D7468F
	partnersKey  = 0x7D72D4268E4660FC
)

// mayBeTrusted is false if Terraform is sure to refuse the key's trust signature.
// lockaudit does not carry HashiCorp's keys, so it believes a signature that names the right one as its maker.
func (k signingKey) mayBeTrusted(signer *openpgp.Entity) bool {
	if k.Trust == "" || signer != nil && signer.PrimaryKey.KeyId == hashiCorpKey {
		return true
	}
	block, err := armor.Decode(strings.NewReader(k.Trust))
	if err != nil {
		return false
	}
	for packets := packet.NewReader(block.Body); ; {
		next, _ := packets.Next() // at the end or after an error, there is no signature
		signature, ok := next.(*packet.Signature)
		if !ok || signature.IssuerKeyId != nil && *signature.IssuerKeyId == partnersKey {
			return ok
		}
	}
}

// parseSums reads a SHA256SUMS file, and skips the lines that do not start with a checksum and a name. As in the
// engines, the first line for a name counts.
func parseSums(document string) checksums {
	sums := checksums{}
	for line := range strings.Lines(document) {
		if words := strings.Fields(line); len(words) >= 2 && len(words[0]) == 64 && sums[words[1]] == "" {
			sums[words[1]] = lockfile.Hash("zh:" + strings.ToLower(words[0]))
		}
	}
	return sums
}
