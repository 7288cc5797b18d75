package release

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
)

// Mirror stands for the mirrors that init takes a provider from, in place of its registry. What they lack may still be
// published.
type Mirror struct {
	Name   string // as in "the mirror in /srv/providers"
	Bypass string // the advice that makes init ask the registry again
	Folder string // the path as written, if lockaudit mirror can fill that folder
	Served bool   // it is a network mirror, which lockaudit mirror can fill on its server
	InRoot bool   // it is a folder of the root, so every machine has it
}

// Serves reports whether init is known to use the mirror on a platform. Other machines have settings of their own. A
// nil mirror serves none.
func (m *Mirror) Serves(on platform.Platform) bool {
	return m != nil && (on == platform.Host || m.InRoot)
}

// Remedy returns the advice for something that the mirror lacks.
func (m *Mirror) Remedy(lacking string) string {
	return fmt.Sprintf("add %s to %s, or %s", lacking, m.Name, m.Bypass)
}

// RemedyForLocked is [Mirror.Remedy] for something that a lock file has, which is all that lockaudit mirror fetches.
func (m *Mirror) RemedyForLocked(lacking string) string {
	switch {
	case m.Folder != "":
		return fmt.Sprintf("add %s to %s with lockaudit mirror, or %s", lacking, m.Name, m.Bypass)
	case m.Served:
		return fmt.Sprintf("add %s to %s, as lockaudit mirror --packed does, or %s", lacking, m.Name, m.Bypass)
	}
	return m.Remedy(lacking)
}
