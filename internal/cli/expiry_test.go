package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

// signLinks makes the registry sign each link to a file, and lets those in its first answer for a path expire at once.
func signLinks(s *clitest.Site) {
	link := regexp.MustCompile(`/(files|archives)/[^"]+`)
	var seen sync.Map
	s.Registry.Inject(`/download|/\d[^/]*\.json$`, func(healthy http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			_, isFresh := seen.LoadOrStore(r.URL.Path, true)
			sign := func(text string) string { return link.ReplaceAllString(text, fmt.Sprint("$0?fresh=", isFresh)) }
			answer := httptest.NewRecorder()
			healthy.ServeHTTP(answer, r)
			for name := range answer.Header() {
				w.Header().Set(name, sign(answer.Header().Get(name)))
			}
			w.WriteHeader(answer.Code)
			_, _ = fmt.Fprint(w, sign(answer.Body.String()))
		}
	})
	s.Registry.Inject("^/(files|archives)/", func(healthy http.Handler) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Get("fresh") == "true" {
				healthy.ServeHTTP(w, r)
			} else {
				w.WriteHeader(http.StatusBadRequest) // as Google's storage does
			}
		}
	})
}

func TestALinkThatHasExpiredIsAskedForAgain(t *testing.T) {
	t.Parallel()
	for _, mirrored := range []bool{false, true} {
		s := clitest.NewSite(t)
		if mirrored {
			s.Registry.UseMirror()
		}
		s.Registry.PublishModule("acme/net/aws", "1.0.0", map[string]string{"main.tf": clitest.Need("hashicorp/null")})
		s.Repo.Write("main.tf", "@backend local\n@call net \"acme/net/aws\"; version = \"1.0.0\"")
		signLinks(s)
		s.Fix(cli.ExitClean, clitest.PlatformFlag(clitest.Linux, clitest.Mac))
		s.Shows(s.Repo.Lock("."), "hashicorp/null")
	}
}
