package registrytest

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

// get returns the status of a reply, and its X-Terraform-Get header followed by its body.
func get(t *testing.T, url string) (int, string) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	if err != nil {
		t.Fatal(err)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, response.Header.Get("X-Terraform-Get") + string(body)
}

func TestItServesWhatIsPublished(t *testing.T) {
	s := Start(t)
	published := Release{Provider: "acme/tool", Version: "1.0.0", Platforms: []platform.Platform{"linux_amd64"}}
	s.PublishRelease(published)
	files := map[string]string{"main.tf": "# net"}
	s.PublishModule("acme/net/aws", "2.0.0", files)
	s.SetDate("acme/tool", "1.0.0", time.Date(2024, time.June, 1, 0, 0, 0, 0, time.UTC))
	s.Serve("/notes.txt", []byte("hello"))

	zip := published.Package("linux_amd64")
	sum := strings.TrimPrefix(string(zip.ZH()), "zh:")
	for path, want := range map[string]string{
		"/.well-known/terraform.json":                        `"providers.v1":"/v1/providers/"`,
		"/v1/providers/acme/tool/versions":                   `"version":"1.0.0"`,
		"/v1/providers/acme/tool/1.0.0/download/linux/amd64": `"shasum":"` + sum,
		"/files/acme/tool/1.0.0/SHA256SUMS":                  sum + "  " + zip.FileName(),
		"/files/acme/tool/1.0.0/" + zip.FileName():           string(zip.Zip()),
		"/mirror/example.com/acme/tool/index.json":           `"1.0.0":{}`,
		"/mirror/example.com/acme/tool/1.0.0.json":           string(zip.PackedH1()),
		"/v1/modules/acme/net/aws/versions":                  `"version":"2.0.0"`,
		"/v1/modules/acme/net/aws/2.0.0/download":            "/archives/acme/net/aws/2.0.0.tar.gz",
		"/archives/acme/net/aws/2.0.0.tar.gz":                string(TarGz(files)),
		"/v2/providers/acme/tool":                            "2024-06-01",
		"/notes.txt":                                         "hello",
	} {
		if status, body := get(t, s.URL+path); status/100 != 2 || !strings.Contains(body, want) {
			t.Errorf("%s: got %d %q, want %q", path, status, body, want)
		}
	}
	for _, path := range []string{
		"/v1/providers/acme/other/versions",
		"/v1/providers/acme/tool/1.0.0/download/darwin/arm64",
		"/v1/modules/acme/net/aws/3.0.0/download",
	} {
		if status, _ := get(t, s.URL+path); status != http.StatusNotFound {
			t.Errorf("%s: got %d", path, status)
		}
	}
}

func TestAFaultLastsAsLongAsItIsTold(t *testing.T) {
	s := Start(t)
	url := s.Serve("/file", nil)
	expect := func(want int) {
		t.Helper()
		if status, _ := get(t, url); status != want {
			t.Errorf("got %d, want %d", status, want)
		}
	}
	s.Inject("^/file$", Reply(http.StatusBadGateway, "").Times(1))
	expect(http.StatusBadGateway)
	expect(http.StatusOK)
	mend := s.Inject("^/file$", RequireToken("hush"))
	expect(http.StatusUnauthorized)
	mend()
	expect(http.StatusOK)
	if requests := s.Requests("file"); len(requests) != 4 || len(s.Requests("other")) > 0 {
		t.Errorf("the requests were %v", requests)
	}
}
