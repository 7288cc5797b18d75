package facts

import (
	"fmt"
	"strings"
)

// ProviderNotice returns the sentence that passes on a registry's warnings about a provider.
func ProviderNotice(name string, warnings []string) string {
	return fmt.Sprintf(`the registry warns of %s: "%s"`, name, strings.Join(warnings, " "))
}

// ModuleNotice returns the sentence that passes on why a registry has deprecated a module's release.
func ModuleNotice(name, version, words string) string {
	return fmt.Sprintf(`%s %s is deprecated, and the registry says: "%s"`, name, version, words)
}
