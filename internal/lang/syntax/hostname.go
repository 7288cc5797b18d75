package syntax

import svchost "github.com/hashicorp/terraform-svchost"

// DisplayHost is host.ForDisplay, which panics on some names that the same library has accepted. It reports false for those.
func DisplayHost(host svchost.Hostname) (string, bool) {
	shown := svchost.ForDisplay(host.String())
	again, err := svchost.ForComparison(shown)
	return shown, err == nil && again == host
}
