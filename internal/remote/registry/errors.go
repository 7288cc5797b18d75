package registry

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/web"
)

// untrustedError is the error for a release whose signature, checksums or package init would reject.
func untrustedError(format string, args ...any) *diag.Diagnostic {
	return diag.Uninstallable.Errorf("do not use that version, and tell its publisher", format, args...)
}

// lackingMirrorError is the error for a version that a mirror on a server lacks. add says how to put it there.
func lackingMirrorError(mirror string, v Version, add string, block cliconfig.MethodKind) error {
	return diag.Uninstallable.Errorf(fmt.Sprintf("%s, or exclude the provider from its %s block", add, block),
		"%s does not have %s, and init looks no further", mirror, v)
}

// blameDeletion returns the error that a file of a listed version is gone, if that is what err says, and otherwise err.
// What a mirror lacks may still be published, and is no reason to move.
func blameDeletion(err error, from providerSource, v Version, file string) error {
	if !web.IsGone(err) {
		return err
	}
	kind, hint := diag.Uninstallable, "put it back into the mirror"
	if _, isRegistry := from.(direct); isRegistry {
		kind, hint = diag.Deleted, "move to another release, or ask its publisher to restore this one"
	}
	return kind.Errorf(hint, "%s still lists %s, but its %s is gone", from.name(v.Provider), v, file)
}
