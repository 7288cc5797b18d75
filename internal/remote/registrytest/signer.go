package registrytest

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"github.com/ProtonMail/go-crypto/openpgp"
	"github.com/ProtonMail/go-crypto/openpgp/armor"
	"github.com/ProtonMail/go-crypto/openpgp/packet"

	"github.com/lockaudit/lockaudit/internal/plumbing/once"
)

// Flaw is what is wrong with the way that a release is signed.
type Flaw int

// The flaws.
const (
	NoFlaw           Flaw = iota
	OtherDocument         // the signature is not that of SHA256SUMS
	ExpiredKey            // the key was valid when it signed
	ExpiredSignature      // the key is still valid
	SelfMadeTrust         // the key has a trust_signature that it has made itself
	UnreadableKey         // the registry lists something that is no key, before the right one
)

type key struct {
	entity *openpgp.Entity
	armor  string
}

// longAgo is when the keys are made, and sign.
func longAgo() time.Time { return time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC) }

const oneDay = 24 * 60 * 60

// Each key is made only once, since generating an RSA key is slow.
var (
	lastingKey = sync.OnceValue(func() key { return newKey(0) })
	expiredKey = sync.OnceValue(func() key { return newKey(oneDay) })
)

func newKey(lifetime uint32) key {
	config := &packet.Config{Time: longAgo, KeyLifetimeSecs: lifetime}
	entity, err := openpgp.NewEntity("Test", "", "test@example.com", config)
	check(err)
	var public strings.Builder
	armored, err := armor.Encode(&public, openpgp.PublicKeyType, nil)
	check(err)
	check(entity.Serialize(armored))
	check(armored.Close())
	return key{entity, public.String()}
}

func (f Flaw) key() key {
	if f == ExpiredKey {
		return expiredKey()
	}
	return lastingKey()
}

// publicKeys returns the keys as a registry lists them.
func (f Flaw) publicKeys() []object {
	k := f.key()
	listed := object{"key_id": k.entity.PrimaryKey.KeyIdString(), "ascii_armor": k.armor}
	if f == SelfMadeTrust {
		var trust strings.Builder
		check(openpgp.ArmoredDetachSign(&trust, k.entity, strings.NewReader(k.armor), nil))
		listed["trust_signature"] = trust.String()
	}
	if f == UnreadableKey {
		return []object{{"ascii_armor": "none"}, listed}
	}
	return []object{listed}
}

type signing struct {
	flaw     Flaw
	document string
}

// signatures remembers each document's signature, since many tests publish the same releases and signing is slow.
var signatures once.Map[signing, []byte]

func (f Flaw) sign(document []byte) []byte {
	return bytes.Clone(signatures.Get(signing{f, string(document)}, func() []byte {
		config := &packet.Config{Time: longAgo}
		switch f {
		case ExpiredSignature:
			config.SigLifetimeSecs = oneDay
		case OtherDocument:
			document = []byte("other")
		default:
		}
		var signature bytes.Buffer
		check(openpgp.DetachSign(&signature, f.key().entity, bytes.NewReader(document), config))
		return signature.Bytes()
	}))
}
