package registrytest

import (
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
)

// Private is a host that has no host block. Clients reach it through the proxy, and find its services by discovery.
// Any other name below example.com works too.
const Private = "private.example.com"

// Blocked is a host to which the proxy refuses to connect.
const Blocked = "blocked.example.com"

// proxy serves plain HTTP itself, and tunnels HTTPS to the listener at secure. A request for a real host fails the
// test, unless that is one of the public registries.
func (s *Server) proxy(secure string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch host := r.URL.Hostname(); {
		case host != "" && !strings.HasSuffix(host, ".example.com") && !slices.Contains(publicHosts, host):
			s.t.Errorf("a client tried to reach %s", host)
			w.WriteHeader(http.StatusForbidden)
		case host == Blocked:
			w.WriteHeader(http.StatusForbidden)
		case r.Method == http.MethodConnect:
			tunnel(w, r, secure)
		default:
			s.serve(w, r)
		}
	}
}

// tunnel connects a client to an address. It does not fail the test, since the client sees any failure itself.
func tunnel(w http.ResponseWriter, r *http.Request, to string) {
	server, err := new(net.Dialer).DialContext(r.Context(), "tcp", to)
	if err != nil {
		w.WriteHeader(http.StatusBadGateway)
		return
	}
	client, _, err := http.NewResponseController(w).Hijack()
	check(err)
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	pipe := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go pipe(server, client)
	pipe(client, server)
}
