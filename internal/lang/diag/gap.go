package diag

// Gap is a part of the configuration that could not be seen.
type Gap struct {
	Kind   GapKind
	Pos    Span
	Reason string
	Hint   string // how to close it, where running init does not
	Cause  string // Reason without the call that it is about, where other calls may have the same

	Ignored string // the missing folder that git ignores, if that is the part

	ForbiddenByPolicy bool // the part is a module that the policy does not let lockaudit fetch
	BeyondLimit       bool // the part is at hand, but larger than lockaudit takes on
	NoValue           bool // the part depends on a variable that nothing gives a value

	NeedsSetting bool // Hint names a key of the config file that would close it
	NotRecorded  bool // the part is a module that the module lock lacks, and Hint is a plain lock-modules
	OtherEngine  bool // likewise, but the module lock was written for the other engine, and Hint names this one
}

// GapKind sorts gaps by what would close them.
type GapKind int

// The kinds of gap. Package modules publishes their values, so a new kind goes at the end.
const (
	NotInstalled GapKind = iota // a remote module
	NotEvaluated                // a source or version made of values that are not at hand
	NotRead                     // a file that is encrypted, or beyond a limit
	NotFetched                  // a remote module whose download failed
	NotAssembled                // a part of a root that a tool such as Terragrunt puts together
)
