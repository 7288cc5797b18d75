package syntax

import svchost "github.com/hashicorp/terraform-svchost"

// DisplayHost returns a registry's name as the engines write it.
// It reports false for the few names that the library accepts, but on which its own ForDisplay method would panic.
func DisplayHost(host svchost.Hostname) (string, bool) {
	shown := svchost.ForDisplay(host.String())
	again, err := svchost.ForComparison(shown)
	return shown, err == nil && again == host
}
