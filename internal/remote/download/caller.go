package download

import (
	"slices"
	"strings"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
)

// Caller is the program that would download a module, and where it runs.
type Caller struct {
	registry.Program
	Dir string // a path of the operating system

	// VersionAsWritten is for the version in a tfr:// source, which Terragrunt asks for without reading any list.
	VersionAsWritten bool

	// Installed is the release that a version manager's shim runs in Dir, or zero if that is not known.
	Installed constraint.Version
	// Denies reports whether the policy forbids a release of a registry module. It may be nil.
	Denies func(source.Source, constraint.Version) bool
	// Expects is set during a search of the module's releases, to the oldest that it is likely to ask for.
	Expects *constraint.Version
}

// spelling returns how the caller asks for a listed version. The engines leave out a leading v.
func (c Caller) spelling(listed *goversion.Version) string {
	if c.Terragrunt {
		return listed.Original()
	}
	return listed.String()
}

// archiveFormat returns the archive format that the caller takes a source for, or "". The engines know fewer formats
// than go-getter, whose own list applies to Terragrunt and to a source that an HTTP page points to.
func (c Caller) archiveFormat(s source.Source, via redirects) string {
	format := s.Archive()
	switch {
	case c.Terragrunt, via.byPage:
		return format
	case format == "tar.tbz2":
		return "tbz2"
	case format == "tbz2" && !strings.HasSuffix(s.Address, ".tar.tbz2") && !c.Has(feature.ShortBzip2Suffix):
		return ""
	case slices.Contains(singleFiles, format), format != "tar" && unpackers[format] != nil:
		return format
	}
	return ""
}

// refusal returns why the caller does not even try a source, which it takes for an archive of some format, or nil.
func (c Caller) refusal(s source.Source, format string) error {
	switch {
	case format == "" && s.Parameter("checksum") != "" && (s.Kind == source.Git || s.Kind == source.HTTP):
		return diag.Unavailable.Errorf("remove the checksum, or name the format with archive=zip or the like",
			"init takes a checksum only for an archive of a format that it knows")
	case s.Kind == source.OCI && !c.Terragrunt && !c.Has(feature.OCIRegistries): // a call's own has been refused by now
		return diag.Unavailable.Errorf("use OpenTofu 1.10 or later", "its server points to an OCI registry")
	}
	return nil
}

// singleFiles are the formats that compress one file, and so hold no module.
var singleFiles = []string{"gz", "bz2", "xz"}

// runsCheckout reports whether the caller hands a ref to git checkout as it is, which Terragrunt always does.
func (c Caller) runsCheckout() bool {
	return c.Terragrunt || feature.RefsCheckedOut.Affects(c.Engine, c.Version)
}
