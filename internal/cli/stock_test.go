package cli

import (
	"net/http"
	"sync"
	"testing"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// stockedRegistry has all of [published]. Signing a release is slow and most tests ask for one provider or none,
// so each provider is published when it is first needed.
type stockedRegistry struct {
	*registrytest.Server
	stock map[string]func() // by provider
}

func startStockedRegistry(t *testing.T) *stockedRegistry { return startRegistryOf(t, published) }

func startRegistryOf(t *testing.T, providers map[string][]string) *stockedRegistry {
	r := &stockedRegistry{registrytest.Start(t), map[string]func(){}}
	for provider, versions := range providers {
		stock := sync.OnceFunc(func() { r.Publish(provider, versions...) })
		r.stock[provider] = stock
		r.Inject("/"+provider+"/", func(well http.Handler) http.HandlerFunc {
			stock()
			return well.ServeHTTP
		})
	}
	return r
}

// PublishRelease publishes the provider's stock first, which would otherwise replace this release later.
func (r *stockedRegistry) PublishRelease(release registrytest.Release) {
	if stock, ok := r.stock[release.Provider]; ok {
		stock()
	}
	r.Server.PublishRelease(release)
}
