package enginetest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// minio is an S3 server with one bucket, of which anyone may read what is below public/.
type minio struct{ realServer }

const publicRead = `{"Version": "2012-10-17", "Statement": [{"Effect": "Allow", "Principal": {"AWS": ["*"]},
	"Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::bucket/public/*"]}]}`

func startMinIO(s *clitest.Site, program string) minio {
	s.Export("MINIO_ROOT_USER=tester", "MINIO_ROOT_PASSWORD=not-a-secret",
		"MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CALLHOME_ENABLE=off")
	m := minio{newRealServer(s)}
	m.start(program, "server", "--quiet", "--address", m.address, "--certs-dir", m.dir, filepath.Join(m.dir, "data"))
	m.await("a bucket", func() error { return m.put("", "", "text/plain") })
	clitest.Must(s, m.put("?policy=", publicRead, "application/json"))
	return m
}

// put uploads something below the bucket's URL. curl signs the request.
func (m minio) put(below, content, contentType string) error {
	output, err := m.Engine.Exec(m.dir, "curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*",
		"--cacert", "public.crt", "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "tester:not-a-secret",
		"--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD", "--header", "Content-Type: "+contentType,
		"--request", "PUT", "--data-binary", "@"+m.write("upload", content), "https://"+m.address+"/bucket"+below)
	if err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	return nil
}

func TestRealServerS3(t *testing.T) {
	program := serverProgram(t, "minio")
	serverProgram(t, "curl")
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := siteForEngineSources(t, e)
		m := startMinIO(s, program)
		clitest.Must(t, m.put("/m.zip", string(registrytest.Zip(twoModules)), "application/zip"))
		clitest.Must(t, m.put("/folder/main.tf", tooNew, "text/plain"))
		clitest.Must(t, m.put("/folder.tf", "not read", "text/plain"))
		url := "https://" + m.address
		outcomes := map[string]string{
			s3Source(url, "bucket/m.zip"):      "pass module-unlocked",
			s3Source(url, "bucket/m.zip//new"): "stale-selection module-unlocked",
			s3Source(url, "bucket/folder/"):    "stale-selection module-unlocked",
			s3Source(url, "bucket/none/"):      "version-unavailable module-unlocked",
			s3Source(url, "bucket/none.zip"):   "version-unavailable module-unlocked",
			s3Source(url, "other/m.zip"):       "version-unavailable module-unlocked",
		}
		if e.Matches(t, "terraform >= 1.15") || e.Matches(t, "tofu >= 1.11") {
			outcomes["s3::"+url+"/bucket/m.zip"] = "pass module-unlocked" // with the keys in the environment
		}
		agreesOnSources(s, outcomes)

		wrongKey := strings.Replace(s3Source(url, "bucket/m.zip"), "not-a-secret", "wrong", 1)
		s.Repo.Write("r/main.tf", fmt.Sprintf("@call m %q", wrongKey))
		s.Shows(s.Expect(cli.ExitIncomplete, append(e.Flags(), "--online", "--root", "r")...), "no valid credentials")
	})
}

func TestRealServerS3AsANetworkMirror(t *testing.T) {
	program := serverProgram(t, "minio")
	serverProgram(t, "curl")
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s, packed := clitest.NewSiteFor(t, e), t.TempDir()
		m := startMinIO(s, program)
		s.Repo.WriteRoot(".", "hashicorp/null")
		s.Repo.WriteLock(".", "@lock hashicorp/null 3.1.0")
		s.Expect(cli.ExitClean, append(e.Flags(), "mirror", "--packed", packed)...)
		s.Registry.Configure(fmt.Sprintf(
			"provider_installation {\n  network_mirror { url = \"https://%s/bucket/public/\" }\n}\n", m.address))
		for contentType, want := range map[string]string{
			"binary/octet-stream": "version-unavailable", "application/json": "pass",
		} {
			clitest.Must(t, fs.WalkDir(os.DirFS(packed), ".", func(name string, entry fs.DirEntry, err error) error {
				if err != nil || entry.IsDir() {
					return err
				}
				content, err := os.ReadFile(filepath.Join(packed, name))
				clitest.Must(t, err)
				return m.put("/public/"+name, string(content), contentType)
			}))
			agrees(s, ".", want)
		}
	})
}
