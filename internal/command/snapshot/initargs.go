package snapshot

import (
	"cmp"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// withheld stands for text from the environment. Not even a hash of it is recorded: whoever has a snapshot has its
// salt too, and could try passwords against it.
const withheld = "***"

// IsWithheld reports whether a part of the argument is not recorded, so that two which look alike may differ.
func (a InitArg) IsWithheld() bool { return strings.HasSuffix(string(a), withheld) }

// routineFlags differ between CI and a laptop as a matter of course, and change neither what init installs nor what
// the root is given. Where -lockfile=readonly would matter, a plain init rewrites the lock, and that is recorded.
var routineFlags = []string{
	"-backend", "-cloud", "-compact-warnings", "-consolidate-errors", "-consolidate-warnings", "-force-copy",
	"-ignore-remote-version", "-input", "-json", "-lock", "-lock-timeout", "-lockfile", "-migrate-state", "-no-color",
	"-reconfigure",
}

// switchDefaults has the flags that are on or off and that matter, each with its default.
var switchDefaults = map[string]bool{"-upgrade": false, "-get": true}

// initArgs returns the arguments that matter to the root in dir, sorted and each in one spelling.
func (rec *recorder) initArgs(dir string) []InitArg {
	args := []InitArg{}
	switches := maps.Clone(switchDefaults)
	for _, flag := range rec.initFlags {
		_, isSwitch := switches[flag.Name]
		on, err := strconv.ParseBool(cmp.Or(flag.Value, "true"))
		switch {
		case isSwitch && err == nil:
			switches[flag.Name] = on // the last one wins
		case !slices.Contains(routineFlags, flag.Name):
			args = append(args, rec.describeFlag(dir, flag))
		}
	}
	for name, on := range switches {
		switch {
		case on == switchDefaults[name]:
		case on:
			args = append(args, InitArg(name))
		default:
			args = append(args, InitArg(name+"=false"))
		}
	}
	slices.Sort(args)
	return slices.Compact(args)
}

// assignment matches the name in NAME=VALUE. It does not take a token that ends in base64's padding for a name.
var assignment = lazyregexp.New(`^[A-Za-z_][\w-]*=[^=]`)

// describeFlag returns a flag with no more of its value than a name, or a path that the repository has.
func (rec *recorder) describeFlag(dir string, flag pipeline.Flag) InitArg {
	value := withheld
	switch flag.Name {
	case "-var", "-backend-config":
		if name, _, _ := strings.Cut(flag.Value, "="); assignment.MatchString(flag.Value) {
			value = name + "=" + withheld
		} else {
			value = rec.pathInRepository(dir, flag.Value)
		}
	case "-var-file", "-plugin-dir", "-test-directory":
		value = rec.pathInRepository(dir, flag.Value)
	case "-from-module":
	default: // a word that init does not know may be half of a password
		return "another argument: " + withheld
	}
	return InitArg(flag.Name + "=" + value)
}

// pathInRepository returns a path that the engine is given in dir, from the repository's top. It withholds one that
// leads out of the repository, or to nothing.
func (rec *recorder) pathInRepository(dir, given string) string {
	name := workspace.Join(dir, given)
	if _, err := fs.Stat(rec.ws, name); err != nil || given == "" || !workspace.Within(rec.top, name) {
		return withheld
	}
	return normalPath(workspace.Rel(rec.top, name))
}
