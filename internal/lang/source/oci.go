package source

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// These follow the OCI distribution specification.
var (
	ociRepository = lazyregexp.New(`^[^/@\s]+(/[a-z0-9]+((\.|_|__|-+)[a-z0-9]+)*)+$`)
	ociParameters = map[string]*lazyregexp.Regexp{
		"tag":     lazyregexp.New(`^\w[\w.-]{0,127}$`),
		"digest":  lazyregexp.New(`^(sha256:[0-9a-f]{64}|sha384:[0-9a-f]{96}|sha512:[0-9a-f]{128})$`),
		"archive": lazyregexp.New(`^(0|f|F|false|False|FALSE)$`), // it is taken off before the source is read
	}
)

// IsOCIRepository reports whether an address is a valid HOST/REPOSITORY.
func IsOCIRepository(address string) bool { return ociRepository.MatchString(address) }

// checkOCI returns why OpenTofu refuses an OCI source whatever the registry has, or nil.
func checkOCI(s Source) error {
	u, err := url.Parse(s.Address)
	if err != nil || u.Scheme != string(OCI) || !IsOCIRepository(u.Host+"/"+strings.TrimPrefix(u.Path, "/")) {
		return errors.New("the name of a repository is in lower case, and holds no tag or digest")
	}
	query, _ := url.ParseQuery(s.Query) // OpenTofu, too, keeps the parameters that do parse
	for _, name := range slices.Sorted(maps.Keys(query)) {
		switch valid := ociParameters[name]; {
		case valid == nil, name == "archive" && !valid.MatchString(query.Get(name)):
			return errors.New("an OCI source takes no parameter but tag or digest")
		case len(query[name]) > 1 || !valid.MatchString(query.Get(name)):
			return errors.New("it has no single valid " + name)
		}
	}
	if query.Has("tag") && query.Has("digest") {
		return errors.New("an OCI source takes a tag or a digest, and not both")
	}
	return nil
}
