package lockfile

import (
	"errors"
	"strings"
	"unicode"

	tfaddr "github.com/hashicorp/terraform-registry-address"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// Engine is the program that reads a configuration. Its value is the name of its binary.
type Engine string

// The engines.
const (
	Terraform Engine = "terraform"
	OpenTofu  Engine = "tofu"
)

// Host returns the registry that an address without a host means.
func (e Engine) Host() string {
	if e == OpenTofu {
		return "registry.opentofu.org"
	}
	return "registry.terraform.io"
}

// Other returns OpenTofu for Terraform, and the reverse.
func (e Engine) Other() Engine {
	if e == OpenTofu {
		return Terraform
	}
	return OpenTofu
}

// Title returns the engine's name as it is written in a sentence.
func (e Engine) Title() string {
	if e == OpenTofu {
		return "OpenTofu"
	}
	return "Terraform"
}

// Address identifies a provider.
type Address struct {
	Host, Namespace, Type string
}

// ParseAddress reads a provider source, [HOST/][NAMESPACE/]TYPE, and fills in the engine's defaults.
func ParseAddress(source string, engine Engine) (Address, error) {
	address, err := parseProviderSource(source, engine)
	// Unicode's rules for names can turn an odd character into nothing, or into one that they then refuse.
	if err == nil && strings.ContainsFunc(source, func(r rune) bool { return r > unicode.MaxASCII }) {
		if again, _ := parseProviderSource(address.String(), engine); again != address {
			return Address{}, errors.New("it has a character that no address can hold")
		}
	}
	return address, err
}

func parseProviderSource(source string, engine Engine) (Address, error) {
	p, err := tfaddr.ParseProviderSource(source)
	if bad, ok := errors.AsType[*tfaddr.ParserError](err); ok {
		return Address{}, errors.New(strings.ToLower(bad.Summary))
	} else if err != nil {
		return Address{}, err
	}
	if p.IsLegacy() {
		return Address{}, errors.New(`the namespace "-" is left over from Terraform 0.12`)
	}
	host, ok := syntax.DisplayHost(p.Hostname)
	if !ok {
		return Address{}, errors.New("invalid provider source hostname")
	}
	address := Address{host, p.Namespace, p.Type}
	if !p.HasKnownNamespace() {
		address.Namespace = "hashicorp"
	}
	if strings.Count(source, "/") < 2 {
		address.Host = engine.Host()
	}
	return address, nil
}

// String returns the full form, as a lock file has it.
func (a Address) String() string { return a.Host + "/" + a.Namespace + "/" + a.Type }

// Short leaves out the host where it is the engine's default.
func (a Address) Short(engine Engine) string {
	return strings.TrimPrefix(a.String(), engine.Host()+"/")
}

// BuiltIn reports whether the provider is part of the engine, and so is never locked.
func (a Address) BuiltIn() bool {
	return a.Host == string(tfaddr.BuiltInProviderHost) && a.Namespace == tfaddr.BuiltInProviderNamespace
}
