package enginetest

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"testing"

	"golang.org/x/crypto/bcrypt"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

const distributionSettings = `version: 0.1
log: {level: error}
storage: {inmemory: {}}
auth: {htpasswd: {realm: test, path: htpasswd}}
http: {addr: %q, tls: {certificate: public.crt, key: private.key}}
`

// startDistribution starts a registry that takes the login tester:hush, and copies some NAME:TAG from the site's own.
func startDistribution(s *clitest.Site, program string, references map[string]string) realServer {
	server := newRealServer(s)
	hash, err := bcrypt.GenerateFromPassword([]byte("hush"), bcrypt.MinCost)
	clitest.Must(s, err)
	server.write("htpasswd", "tester:"+string(hash)+"\n")
	server.start(program, "serve", server.write("config.yml", fmt.Sprintf(distributionSettings, server.address)))

	trusted := x509.NewCertPool()
	certificate, _ := registrytest.Certificate()
	trusted.AppendCertsFromPEM(certificate)
	client := &auth.Client{
		Client:     &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}}},
		Credential: auth.StaticCredential(server.address, auth.Credential{Username: "tester", Password: "hush"}),
	}
	for name, tag := range references {
		open := func(host string) *remote.Repository {
			repository, err := remote.NewRepository(host + "/oci/" + name)
			clitest.Must(s, err)
			repository.Client = client
			return repository
		}
		from, to := open(s.Registry.SecureHost()), open(server.address)
		_, err := oras.Copy(s.Context(), from, tag, to, tag, oras.CopyOptions{})
		clitest.Must(s, err)
	}
	return server
}

func TestRealServerOCI(t *testing.T) {
	program := serverProgram(t, "docker-registry")
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		skipWithoutOCI(t, e)
		s := siteForEngineSources(t, e)
		s.Registry.PushRelease(registrytest.Release{Provider: "hashicorp/null", Version: "3.1.0"})
		s.Registry.PushModule("acme/net", "v1", twoModules)
		host := startDistribution(s, program, map[string]string{"hashicorp/null": "3.1.0", "acme/net": "v1"}).address
		mirror := registrytest.OCIMirror(host, "")
		s.Repo.Write("main.tf", fmt.Sprintf("@backend local\n@call m \"oci://%s/oci/acme/net?tag=v1\"", host))

		const login = "oci_credentials %q {\nusername = \"tester\"\npassword = \"hush\"\n}\n"
		s.Registry.Configure(mirror + fmt.Sprintf(login, host))
		s.Fix(cli.ExitClean, clitest.PlatformFlag(platform.Host, clitest.Mac))
		agrees(s, ".", "pass")
		s.Expect(cli.ExitClean, append(e.Flags(), "mirror", s.TempDir())...)

		s.Registry.Configure(mirror)
		s.Shows(s.Expect(cli.ExitIncomplete, append(e.Flags(), "--online")...), "wants credentials", "docker login")

		saved := base64.StdEncoding.EncodeToString([]byte("tester:hush"))
		s.Registry.WriteHome(".docker/config.json", fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`, host, saved))
		agrees(s, ".", "pass")

		s.Registry.WriteHome(".docker/config.json", `{"credsStore": "test"}`)
		s.Registry.WriteHome("bin/docker-credential-test", `#!/bin/sh
			echo '{"Username": "tester", "Secret": "hush"}'`)
		s.Export("PATH=" + s.Registry.Home() + "/bin" + string(os.PathListSeparator) + s.Sh("echo $PATH"))
		agrees(s, ".", "pass")
	})
}
