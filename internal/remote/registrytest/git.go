package registrytest

import (
	"io"
	"net/http"
	"net/http/cgi"
	"os/exec"
)

// ServeGit serves the repositories below dir with git's own HTTP backend, and returns the URL of dir.
// With a password, it demands that of the user ci.
func (s *Server) ServeGit(dir, password string) string {
	program, err := exec.LookPath("git")
	if err != nil {
		s.t.Skip("git is not installed")
	}
	backend := &cgi.Handler{
		Path:   program,
		Args:   []string{"http-backend"},
		Root:   "/git",
		Env:    []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1"},
		Stderr: io.Discard,
	}
	s.site.routes.HandleFunc("/git/", func(w http.ResponseWriter, r *http.Request) {
		if user, given, _ := r.BasicAuth(); password != "" && (user != "ci" || given != password) {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	})
	return s.URL + "/git"
}
