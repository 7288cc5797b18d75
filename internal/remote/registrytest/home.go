package registrytest

import (
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/lockfile"
)

// Home is the home folder of [Server.Env].
func (s *Server) Home() string { return s.home }

// Env returns a complete environment in which a program reaches only this server, with a home and a cache of its own.
func (s *Server) Env() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + s.home,
		"USERPROFILE=" + s.home, // Windows has these in place of HOME and TMPDIR
		"APPDATA=" + s.home,
		"TMP=" + os.TempDir(),
		"XDG_CACHE_HOME=" + filepath.Join(s.home, "cache"),
		"XDG_DATA_DIRS=" + filepath.Join(s.home, "share"), // the system's own folders may hold providers
		"TF_CLI_CONFIG_FILE=" + filepath.Join(s.home, "cli.tfrc"),
		"TF_INPUT=0",
		"CHECKPOINT_DISABLE=1",
		"HTTPS_PROXY=" + s.URL,
		"HTTP_PROXY=" + s.URL,
		"SSL_CERT_FILE=" + filepath.Join(s.home, "certificate.pem"),
		"LOCKAUDIT_TERRAFORM_DATES_URL=" + s.URL,
		"LOCKAUDIT_TOFU_DATES_URL=" + s.URL,
		"GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_NOSYSTEM=1",
		"AWS_EC2_METADATA_DISABLED=true",
	}
}

// Setenv puts [Server.Env] and then some overrides, each NAME=VALUE, into the test's own environment. It clears the
// variables that would lead to the machine's providers and credentials.
func (s *Server) Setenv(overrides ...string) {
	cleared := []string{"XDG_DATA_HOME=", "TF_PLUGIN_CACHE_DIR=", "NETRC="}
	for _, setting := range slices.Concat(s.Env(), cleared, overrides) {
		name, value, _ := strings.Cut(setting, "=")
		s.t.Setenv(name, value)
	}
	ObeyCertificateFile()
}

// ObeyCertificateFile makes this process trust the certificates in SSL_CERT_FILE, which Go reads by itself only on
// Linux and the like. As there, the file is read once.
var ObeyCertificateFile = sync.OnceFunc(func() {
	if runtime.GOOS != "windows" && runtime.GOOS != "darwin" {
		return
	}
	roots := x509.NewCertPool()
	certificates, _ := os.ReadFile(os.Getenv("SSL_CERT_FILE")) // with no file, nothing is trusted
	roots.AppendCertsFromPEM(certificates)
	check(os.Setenv("GODEBUG", os.Getenv("GODEBUG")+",x509usefallbackroots=1"))
	x509.SetFallbackRoots(roots)
})

// Configure rewrites the CLI config file with [Server.HostBlocks] followed by settings.
func (s *Server) Configure(settings string) { s.write("cli.tfrc", []byte(s.HostBlocks()+settings)) }

// HostBlocks returns the host blocks that put this server in place of the registries of Terraform and OpenTofu.
func (s *Server) HostBlocks() (blocks string) {
	for _, engine := range []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu} {
		blocks += fmt.Sprintf(
			"host %q {\n  services = {\n    \"providers.v1\" = %q\n    \"modules.v1\"   = %q\n  }\n}\n",
			engine.Host(), s.URL+"/v1/providers/", s.URL+"/v1/modules/")
	}
	return blocks
}

// MirrorURL is the address of the network mirror.
func (s *Server) MirrorURL() string { return s.SecureURL + "/mirror/" }

// UseMirror rewrites the CLI config file so that all providers are installed from the network mirror.
func (s *Server) UseMirror() {
	s.Configure(fmt.Sprintf("provider_installation {\n  network_mirror { url = %q }\n}\n", s.MirrorURL()))
}

func setUpHome(s *Server) {
	certificate, _ := Certificate()
	s.write("certificate.pem", certificate)
	s.Configure("")
}

func (s *Server) write(name string, content []byte) {
	if err := os.WriteFile(filepath.Join(s.home, name), content, 0o600); err != nil {
		s.t.Fatal(err)
	}
}
