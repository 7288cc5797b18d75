package web

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// newTransport has no time limits for connecting, since each try has a [Watchdog].
func newTransport() *http.Transport {
	return &http.Transport{
		Proxy:                  proxyFor,
		OnProxyConnectResponse: checkTunnel,
		ForceAttemptHTTP2:      true,
		MaxIdleConnsPerHost:    requestsAtOnce,
		IdleConnTimeout:        time.Minute,
	}
}

var errBadProxy = errors.New("the proxy's address is not a valid URL: percent-encode any password in it")

// proxyFor returns the proxy that the environment names for a request. It refuses one whose login holds a / or a ?,
// since a part of the password would be taken for its host.
func proxyFor(r *http.Request) (*url.URL, error) {
	proxy, err := http.ProxyFromEnvironment(r)
	if proxy != nil && strings.Contains(proxy.Path+proxy.RawQuery+proxy.Fragment, "@") {
		return nil, errBadProxy
	}
	return proxy, err
}

// tunnelError is the HTTP status with which a proxy has refused to open a tunnel to a host.
type tunnelError int

func (status tunnelError) Error() string { return fmt.Sprintf("HTTP %d", int(status)) }

// checkTunnel turns a proxy's refusal of CONNECT into a [tunnelError], which net/http would report only as text.
func checkTunnel(_ context.Context, _ *url.URL, _ *http.Request, response *http.Response) error {
	if response.StatusCode != http.StatusOK {
		return tunnelError(response.StatusCode)
	}
	return nil
}
