package facts

import (
	"go/token"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
)

// The types in this file mirror those of package selections, which starts the engine and so is not imported here.

// Reported is an engine's answer to "version -json".
type Reported struct {
	Version   constraint.Version
	Providers map[lockfile.Address]constraint.Version // provider_selections, which is the lock file read back
}

// VersionFile is what a version manager's file, such as .terraform-version, asks of an engine.
type VersionFile struct {
	Request VersionRequest
	Value   string // as written
	Allows  string // for [ExactVersion] and [VersionRange]: a version, or a constraint as in required_version
	Problem string // for [UnreadableVersion]: what is wrong

	// Pos and End span the line that names the engine, and ValuePos is where Value or its opening quote starts.
	// If the whole file cannot be used, End and ValuePos are zero.
	Pos, End, ValuePos token.Position
}

// Version returns the release that the file names. It is for a request of the kind [ExactVersion].
func (f *VersionFile) Version() constraint.Version {
	v, _ := constraint.ParseVersion(f.Allows) // reading the file has checked it
	return v
}

// IsSystem reports whether the file tells the version manager to run whichever engine is on PATH.
func (f *VersionFile) IsSystem() bool { return f.Value == "system" }

// VersionRequest is the kind of value in a version file.
type VersionRequest int

// The requests. From OtherVersion on, it is not known which version the file selects.
const (
	ExactVersion      VersionRequest = iota
	VersionRange                     // a constraint, or a prefix such as mise's 1.5
	LatestVersion                    // whatever required_version says
	LatestAllowed                    // by required_version in the one folder where the engine runs
	MinRequired                      // likewise
	OtherVersion                     // a pattern, or the system's own binary
	CustomVersion                    // a path, a ref or a template: a shim would run what the repository supplies
	UnreadableVersion                // the file cannot be used
)
