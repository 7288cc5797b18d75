package registrytest

import (
	"bytes"
	"strings"
	"sync"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

type key struct {
	entity *openpgp.Entity
	public object // as a registry lists it
}

// signer returns the key that signs every release. It is made only once, since generating an RSA key is slow.
var signer = sync.OnceValue(func() key {
	entity, err := openpgp.NewEntity("Test", "", "test@example.com", nil)
	check(err)
	var public strings.Builder
	armored, err := armor.Encode(&public, openpgp.PublicKeyType, nil)
	check(err)
	check(entity.Serialize(armored))
	check(armored.Close())
	return key{entity, object{"key_id": entity.PrimaryKey.KeyIdString(), "ascii_armor": public.String()}}
})

// signatures remembers each document's signature, since many tests publish the same releases and signing is slow.
var signatures once.Map[string, []byte]

func (k key) sign(document []byte) []byte {
	return bytes.Clone(signatures.Get(string(document), func() []byte {
		var signature bytes.Buffer
		check(openpgp.DetachSign(&signature, k.entity, bytes.NewReader(document), nil))
		return signature.Bytes()
	}))
}
