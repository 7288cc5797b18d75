package oci

import (
	"context"
	"errors"
	"net/http"

	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// login is the [web.Sender] for one repository. It gives the user's login to that repository's host alone, and to the
// service that this host names for tokens.
type login struct {
	client  auth.Client
	address cliconfig.Repository
	config  *cliconfig.Config
	found   once.ErrMap[struct{}, auth.Credential]
}

func newLogin(client *web.Client, address cliconfig.Repository, config *cliconfig.Config) *login {
	l := &login{address: address, config: config}
	l.client = auth.Client{Client: client.HTTP(), Cache: auth.NewCache(), Credential: l.credential}
	return l
}

// Do gives a failure to log in as a reply with its status, which package web knows how to report and when to retry.
func (l *login) Do(request *http.Request) (*http.Response, error) {
	scope := auth.ScopeRepository(l.address.Name, auth.ActionPull)
	response, err := l.client.Do(request.WithContext(auth.WithScopes(request.Context(), scope)))
	refused := &http.Response{Request: request, StatusCode: http.StatusUnauthorized, Body: http.NoBody}
	if ofTokenService, ok := errors.AsType[*errcode.ErrorResponse](err); ok {
		if status := ofTokenService.StatusCode; status == http.StatusTooManyRequests || status >= 500 {
			refused.StatusCode = status
		}
		return refused, nil
	}
	if errors.Is(err, auth.ErrBasicCredentialNotFound) {
		return refused, nil
	}
	return response, err
}

// credential returns the user's login for a host. It runs a credential helper at most once, and only if a login is
// asked for.
func (l *login) credential(ctx context.Context, host string) (auth.Credential, error) {
	if host != l.address.Host {
		return auth.EmptyCredential, nil
	}
	return l.found.Get(struct{}{}, func() (auth.Credential, error) {
		own, err := l.config.OCILogin(l.address)
		if err != nil {
			return auth.EmptyCredential, diag.Unanswered.Errorf("correct docker_style_config_files", "%v", err)
		}
		if own.Helper == "" {
			return auth.Credential{
				Username: own.Username, Password: own.Password,
				AccessToken: own.AccessToken, RefreshToken: own.RefreshToken,
			}, nil
		}
		// A helper may take longer than a server is given to accept a connection.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cliconfig.HelperTimeout)
		defer cancel()
		given, err := credentials.NewNativeStore(own.Helper).Get(ctx, "https://"+host)
		if err != nil { // what the helper has printed may hold a secret
			return auth.EmptyCredential, diag.Unanswered.Errorf("run it by hand to see why",
				"docker-credential-%s failed for %s", own.Helper, host)
		}
		return given, nil
	})
}
