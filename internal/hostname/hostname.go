// Package hostname shows a registry's name as the engines write it.
package hostname

import svchost "github.com/hashicorp/terraform-svchost"

// Display is host.ForDisplay, which panics on some names that the same library has accepted. It reports false for those.
func Display(host svchost.Hostname) (string, bool) {
	shown := svchost.ForDisplay(host.String())
	again, err := svchost.ForComparison(shown)
	return shown, err == nil && again == host
}
