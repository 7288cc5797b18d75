package cliconfig

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Repository is the address of a repository in an OCI registry.
type Repository struct{ Host, Name string }

// RepositoryOf returns the repository in which an [OCIMirror] has a provider. Its Location is a template for that.
func (m Method) RepositoryOf(provider lockfile.Address) (Repository, error) {
	template, diags := hclsyntax.ParseTemplate([]byte(m.Location), "", hcl.InitialPos)
	if diags.HasErrors() {
		return Repository{}, errors.New("the repository_template of an oci_mirror is not a valid template")
	}
	value, diags := template.Value(&hcl.EvalContext{Variables: map[string]cty.Value{
		"hostname":  cty.StringVal(provider.Host),
		"namespace": cty.StringVal(provider.Namespace),
		"type":      cty.StringVal(provider.Type),
	}})
	address, ok := syntax.AsString(value)
	if diags.HasErrors() || !ok || !source.IsOCIRepository(address) {
		return Repository{}, fmt.Errorf(
			"the repository_template of an oci_mirror gives no HOST/REPOSITORY in lower case for %s", provider)
	}
	host, name, _ := strings.Cut(address, "/")
	return Repository{host, name}, nil
}
