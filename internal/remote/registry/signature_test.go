package registry

import (
	"bytes"
	"crypto"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

func asker(engine lockfile.Engine, version string) Program {
	v, _ := constraint.ParseVersion(version) // "" gives the zero version, which is the newest
	return Program{Engine: engine, Version: v}
}

func TestWhichReleasesRefuseWhichSignatures(t *testing.T) {
	const terraform, tofu = lockfile.Terraform, lockfile.OpenTofu
	tests := []struct {
		flaw           registrytest.Flaw
		by             Program
		strict, reason string
	}{
		{registrytest.OtherDocument, asker(terraform, ""), "", "bad signature"},
		{registrytest.OtherDocument, asker(tofu, ""), "", "bad signature"},
		{registrytest.UnreadableKey, asker(tofu, ""), "", "cannot be read"},
		{registrytest.ExpiredKey, asker(terraform, "1.5.7"), "", ""},
		{registrytest.ExpiredKey, asker(terraform, "1.6.0"), "", "has expired, which Terraform 1.6.0 alone"},
		{registrytest.ExpiredKey, asker(terraform, "1.6.1"), "true", ""},
		{registrytest.ExpiredKey, asker(tofu, "1.6.0"), "", ""},
		{registrytest.ExpiredKey, asker(tofu, ""), "true", "OPENTOFU_ENFORCE_GPG_EXPIRATION"},
		{registrytest.ExpiredSignature, asker(terraform, "1.5.7"), "", ""},
		{registrytest.ExpiredSignature, asker(terraform, ""), "", "the signature of acme/tool 1.0.0 has expired"},
		{registrytest.ExpiredSignature, asker(tofu, ""), "", ""},
		{registrytest.SelfMadeTrust, asker(terraform, ""), "", "trust_signature"},
		{registrytest.SelfMadeTrust, asker(tofu, ""), "", ""},
	}
	server := registrytest.Start(t)
	for _, test := range tests {
		t.Setenv("OPENTOFU_ENFORCE_GPG_EXPIRATION", test.strict)
		server.PublishRelease(registrytest.Release{Provider: "acme/tool", Version: "1.0.0", Flaw: test.flaw})
		catalog := catalogOf(t, server, test.by, test.by.Engine.Host())
		_, err := catalog.LookUpRelease(t.Context(), constraint.Version{Major: 1}, []platform.Platform{linux})
		if refused := diag.Is(err, diag.Uninstallable); refused != (test.reason != "") || refused != (err != nil) ||
			!strings.Contains(fmt.Sprint(err), test.reason) {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestATrustSignatureThatNamesHashiCorpIsBelieved(t *testing.T) {
	entity, err := openpgp.NewEntity("Test", "", "", &packet.Config{Algorithm: packet.PubKeyAlgoEdDSA})
	if err != nil {
		t.Fatal(err)
	}
	signer := entity.PrivateKey
	signer.KeyId, signer.Fingerprint = partnersKey, binary.BigEndian.AppendUint64(signer.Fingerprint[:12], partnersKey)
	signature := &packet.Signature{
		Version: 4, PubKeyAlgo: signer.PubKeyAlgo, Hash: crypto.SHA256, IssuerKeyId: &signer.KeyId,
	}
	var trust bytes.Buffer
	armored, err := armor.Encode(&trust, openpgp.SignatureType, nil)
	if err != nil {
		t.Fatal(err)
	}
	signErr := signature.Sign(crypto.SHA256.New(), signer, nil)
	if err := errors.Join(signErr, signature.Serialize(armored), armored.Close()); err != nil {
		t.Fatal(err)
	}
	if !(signingKey{Trust: trust.String()}).mayBeTrusted(nil) || (signingKey{Trust: "none"}).mayBeTrusted(nil) {
		t.Errorf("misjudged:\n%s", &trust)
	}
}
