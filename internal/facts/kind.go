package facts

import (
	"fmt"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Kind is all that differs for a root that another tool puts together before the engine runs.
// Discovery fills it in. The zero Kind is an ordinary root, which the engine reads where it stands.
type Kind struct {
	Noun string // what such a root is called
	Tool string // the program that puts it together

	Engine   lockfile.Engine   // the only one that runs such a root, or ""
	Platform platform.Platform // where it is run, if that is not this machine

	// commandFormat is the tool's command line, with a %s each for the engine, the folder and the engine's arguments.
	commandFormat string
}

// TerragruntUnit is a folder where Terragrunt is run.
var TerragruntUnit = Kind{
	Noun: "Terragrunt unit", Tool: "Terragrunt",
	// Without these flags, Terragrunt would run tofu wherever that is installed, and would contact the backend.
	commandFormat: "terragrunt run --tf-path=%s --no-auto-init --working-dir=%s -- %s",
}

// Stack is a Terraform Stack. Its lock records no constraints, and an entry that nothing needs does no harm there.
var Stack = Kind{Noun: "Terraform Stack", Tool: "HCP Terraform", Engine: lockfile.Terraform, Platform: "linux_amd64"}

// Template is a folder from which a generator makes roots. Its code is not read.
var Template = Kind{Noun: "template", Tool: "its generator"}

// Assembled reports whether a tool puts the root together, so that the engine cannot be run in its folder.
func (k Kind) Assembled() bool { return k.Tool != "" }

// Command returns a command line that runs an engine in a root of this kind. dir is the root's folder as it is shown,
// and args are quoted for a shell already.
func (k Kind) Command(engine lockfile.Engine, dir string, args ...string) string {
	line := strings.Join(args, " ")
	switch {
	case k.commandFormat != "":
		return fmt.Sprintf(k.commandFormat, engine, render.ShellWord(dir), line)
	case dir == ".":
		return string(engine) + " " + line
	}
	return string(engine) + " " + render.ShellFlag("-chdir", dir) + " " + line
}
