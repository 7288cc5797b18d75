package registrytest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"net"
	"sync"
	"time"

	"github.com/lockaudit/lockaudit/lockfile"
)

// publicHosts are the real hosts that the server stands in for. Terragrunt obeys no host block, so it asks for those.
var publicHosts = []string{lockfile.Terraform.Host(), lockfile.OpenTofu.Host()}

// Certificate returns the certificate and the key of every test server, as PEM. [Server.Env] trusts it. There is one
// for the whole process, since Go reads SSL_CERT_FILE only once.
var Certificate = sync.OnceValues(func() (certificate, key []byte) {
	private, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(err)
	template := &x509.Certificate{
		NotAfter:              time.Now().AddDate(0, 0, 1),
		DNSNames:              append([]string{"example.com", "*.example.com"}, publicHosts...),
		IPAddresses:           []net.IP{net.IPv4(127, 0, 0, 1), net.IPv6loopback},
		KeyUsage:              x509.KeyUsageDigitalSignature | x509.KeyUsageCertSign,
		IsCA:                  true,
		BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "registrytest"
	signed, err := x509.CreateCertificate(rand.Reader, template, template, private.Public(), private)
	check(err)
	encoded, err := x509.MarshalPKCS8PrivateKey(private)
	check(err)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})
})
