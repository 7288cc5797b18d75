package facts

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/render/inert"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Kind is all that differs for a root that another tool puts together before the engine runs.
// Discovery fills it in. The zero Kind is an ordinary root, which the engine reads where it stands.
type Kind struct {
	Noun string // what such a root is called
	Tool string // the program that puts it together

	spelling string // of a command line, with a place each for the engine, the root's folder and the engine's arguments
}

// TerragruntUnit is a folder where Terragrunt is run.
var TerragruntUnit = Kind{
	Noun: "Terragrunt unit", Tool: "Terragrunt",
	// Without these flags, Terragrunt would take tofu wherever that is installed, and would first reach for the backend.
	spelling: "terragrunt run --tf-path=%s --no-auto-init --working-dir=%s -- %s",
}

// Assembled reports whether a tool puts the root together, so that the engine cannot be run in its folder.
func (k Kind) Assembled() bool { return k.Tool != "" }

// Command returns a command line that runs an engine in a root of this kind. dir is the root's folder as it is shown.
func (k Kind) Command(engine lockfile.Engine, dir, args string) string {
	switch {
	case k.spelling != "":
		return fmt.Sprintf(k.spelling, engine, inert.Shell(dir), args)
	case dir == ".":
		return string(engine) + " " + args
	}
	return string(engine) + " -chdir=" + inert.Shell(dir) + " " + args
}
