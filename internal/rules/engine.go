package rules

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/modules"
)

// versionSources has the words for where a version came from, and for how to change it there.
var versionSources = map[facts.VersionSource]struct{ from, change string }{
	facts.FromFlag:        {"--engine-version", "pass"},
	facts.FromConfig:      {"the config file", "set engine_version to"},
	facts.FromVersionFile: {"the version file", "change the version file to"},
	facts.FromPipeline:    {"the pipeline", "have the pipeline install"},
	facts.FromBinary:      {from: "PATH"},
}

func engineVersion(r *facts.Root) []Hit {
	blamed := r.RequiredVersion.Excluding(r.Engine.Version)
	if r.Engine.Source == facts.NotKnown || len(blamed) == 0 || r.RequiredVersion.Conflict() != nil {
		return nil
	}
	source := versionSources[r.Engine.Source]
	h := Hit{
		Subject: string(r.Engine.Name), At: site(r, blamed[0]).Own, Blamed: evidence(r, blamed...),
		Message:    r.Engine.Name.Title() + " is at ",
		Value:      fmt.Sprintf("%s (from %s)", r.Engine.Version, source.from),
		AfterValue: ", which " + excluders(blamed),
		Advice:     source.change + " " + aVersionIn(r.RequiredVersion.Intersection()),
	}
	switch r.Engine.Source {
	case facts.FromVersionFile:
		h.Related = note(r, diag.Between(r.VersionFile.Pos, r.VersionFile.End), "asks for "+r.VersionFile.Value)
	case facts.FromPipeline:
		h.Related = note(r, r.Engine.PosInCI, "installs "+r.Engine.Version.String())
	case facts.FromBinary:
		// The cause is this machine's binary, however many lines say the same about it.
		h.Cause, h.Blamed, h.Related = excluders(blamed), nil, h.Blamed
		h.Advice = "install a version that fits, or name the one that CI uses: " +
			"with --engine-version, or as engine_version in .lockaudit.hcl"
		if _, exact := r.RequiredVersion.Intersection().Single(); exact && !r.Configured && !r.Library {
			h.Run = []string{"setup"}
			h.Advice = "setup has later runs judge for the version that the repository asks for; " +
				"or install that version"
		}
	default:
	}
	return []Hit{h}
}

func versionFileMismatch(r *facts.Root) []Hit {
	file := r.VersionFile
	if file == nil {
		return nil
	}
	h := Hit{Subject: string(r.Engine.Name), At: r.Locate(diag.Between(file.Pos, file.End)), Cause: file.Pos.String()}
	if file.Request == facts.UnreadableVersion {
		h.Message = "the version file cannot be used: " + file.Problem
		h.Advice = "write a version such as 1.9.8 in it, as UTF-8"
		return []Hit{h}
	}
	if r.Engine.Source == facts.FromVersionFile || r.RequiredVersion.Conflict() != nil {
		return nil // engine-version or empty-intersection reports the cause
	}
	blamed := excludingVersionFile(r, file)
	if len(blamed) == 0 {
		return nil
	}
	h.Related = evidence(r, blamed...)
	why := "which gives a version that required_version excludes"
	if file.Request == facts.ExactVersion {
		why = "which required_version excludes"
	}
	h.Message = fmt.Sprintf("the version file asks for %s, %s", file.Value, why)
	h.Advice = "ask for " + aVersionIn(r.RequiredVersion.Intersection())
	return []Hit{h}
}

// excludingVersionFile returns the required_version lines that are sure to exclude what a version file gives.
func excludingVersionFile(r *facts.Root, file *facts.VersionFile) modules.VersionRequirements {
	// Version managers read the root's own folder, and none of the modules that it calls.
	own := r.RequiredVersion.Where(func(d modules.VersionRequirement) bool { return d.Module.Via == nil }).Set()
	switch file.Request {
	case facts.ExactVersion:
		return r.RequiredVersion.Excluding(file.Version())
	case facts.VersionRange:
		asked, _ := constraint.Parse(constraint.Engine, file.Allows)
		conflict := append(modules.VersionRequirements{{Constraint: asked}}, r.RequiredVersion...).Conflict()
		return conflict.Where(func(d modules.VersionRequirement) bool { return d.Module != nil })
	case facts.MinRequired:
		if floor := own.Range().Floor(); floor != nil && floor.Included {
			return r.RequiredVersion.Excluding(floor.At)
		}
	case facts.LatestAllowed:
		return cappedBelowNewest(r, own)
	case facts.LatestVersion:
		return cappedBelowNewest(r, nil)
	case facts.OtherVersion, facts.CustomVersion, facts.UnreadableVersion:
	}
	return nil
}

// cappedBelowNewest returns the ceilings that lie under the newest release that within admits.
func cappedBelowNewest(r *facts.Root, within constraint.Set) modules.VersionRequirements {
	for minor := feature.KnownMinor[r.Engine.Name]; minor > 0; minor-- {
		if newest := (constraint.Version{Major: 1, Minor: minor}); within.Admits(newest) {
			return r.RequiredVersion.Excluding(newest).Where(func(d modules.VersionRequirement) bool {
				ceiling := d.Constraint.Range().Ceiling()
				return ceiling != nil && !newest.LessThan(ceiling.At)
			})
		}
	}
	return nil
}
