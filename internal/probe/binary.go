package probe

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// minEngineSize is well below the size of an engine's binary, and well above that of a script or a proxy that runs one.
const minEngineSize = 40 << 20

// engineIdentity returns a text that changes when the engine at a path on PATH is replaced. It returns "" for a shim or
// a wrapper: a small program, or a link to one with another name, as the shims of mise are.
func engineIdentity(program string) string {
	binary, err := filepath.EvalSymlinks(program)
	if err != nil {
		return ""
	}
	// The name may go on with a version, as it does with tfswitch.
	sameName := strings.HasPrefix(filepath.Base(binary), filepath.Base(program))
	info, err := os.Stat(binary)
	if err != nil || !sameName || info.Size() < minEngineSize {
		return ""
	}
	return fmt.Sprintf("%s %d %d", binary, info.Size(), info.ModTime().UnixNano())
}
