package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

func lockHostMismatch(r *facts.Root) []Hit {
	foreign := r.LockedForOtherEngine()
	if len(foreign) == 0 {
		return nil
	}
	engine, other := r.Engine.Name, r.OtherEngine()
	for _, p := range foreign {
		twin := r.Provider(r.AtOwnRegistry(p.Address))
		if len(p.Requirements) > 0 && (twin == nil || len(twin.Requirements) == 0) {
			return []Hit{{
				Subject: p.Address.String(), At: site(r, p.Requirements[0]).Own, Blamed: evidence(r, p.Requirements[0]),
				Message: fmt.Sprintf("a source names %s, and %s's read-only init refuses every lock that has it",
					p.Address, engine.Title()),
				Advice: "take the host out of that source, then run lockaudit fix",
			}}
		}
	}
	h := Hit{
		Subject: other.Host(), At: r.Locate(facts.HeaderOf(foreign[0].Entry)),
		Mendable: true, Command: reselectCommand(r),
		MayUndo: other == lockfile.OpenTofu, // a move to OpenTofu often starts with its init
		Message: fmt.Sprintf("the lock file is for %s's registry, and this root is run with %s",
			other.Title(), engine.Title()),
		Advice:    "that keeps the versions",
		Otherwise: "or, with the engine alone, which may move the versions:",
	}
	for _, p := range foreign {
		twin := r.Provider(r.AtOwnRegistry(p.Address))
		if twin == nil || !twin.LookedUp() || slices.Contains(twin.Published.Versions, p.Entry.Version) {
			continue
		}
		h = withoutOwnRelease(r, twin, p.Entry.Version, h)
		if !h.Mendable {
			break
		}
	}
	return []Hit{withChoiceOfEngine(r, h)}
}

// withChoiceOfEngine adds to the hit for the other engine's lock file, what the config file has to say.
func withChoiceOfEngine(r *facts.Root, h Hit) Hit {
	switch other := r.OtherEngine(); {
	case h.MayUndo && !r.Engine.Overrules && r.Engine.Pinned == other:
		const advice = "the version file is for %s too, so %s. But if %s is the right engine, run lockaudit fix"
		h.Withheld, h.Command = true, ""
		h.Advice = fmt.Sprintf(advice, other.Title(), nameEngine(other), r.Engine.Name.Title())
	case !r.Engine.Overrules:
		h.Advice += fmt.Sprintf(". But if %s is the right engine, %s instead", other.Title(), nameEngine(other))
	case h.Mendable: // the next plain audit would have the lock file mended back
		h.Withheld, h.Command = true, ""
		h.Advice = nameEngine(r.Engine.Name) + ", and then run lockaudit fix; " + h.Advice
	default:
		h.Advice += ". Before that, " + nameEngine(r.Engine.Name)
	}
	return h
}

// nameEngine returns the advice to put an engine into the config file.
func nameEngine(engine lockfile.Engine) string {
	return fmt.Sprintf("write engine = %q for these roots in .lockaudit.hcl", engine)
}

// withoutOwnRelease rewords the hit for the other engine's lock file, where a provider's own address lacks the version
// that is locked there. fix then cannot keep that version.
func withoutOwnRelease(r *facts.Root, p *facts.Provider, locked constraint.Version, h Hit) Hit {
	lacks := fmt.Sprintf("%s does not have %s %s", cmp.Or(p.Published.Where, p.Address.Host), name(r, p), locked)
	newest, fits := p.Newest()
	mirror, elsewhere := p.Published.Mirror, p.Published.Elsewhere
	h.Advice = "that moves a version, since " + lacks
	switch {
	case elsewhere != nil && canName(r, p, elsewhere):
		h.Advice = lacks + "; " + otherRegistryAdvice(r, p) + ". Then run lockaudit fix for any other entry"
	case mirror != nil && (!fits || newest.LessThan(locked)):
		h.Advice = mirror.Remedy(neededRelease(r, p)) + ". Then run lockaudit fix"
	case !fits:
		h.Advice = lacks + ", nor any version that fits: mend that first, and then run lockaudit fix"
	case elsewhere != nil:
		h.Advice += "; " + otherRegistryAdvice(r, p)
		return h
	default:
		return h
	}
	h.Mendable, h.Command = false, ""
	return h
}

// withOtherRegistry adds to the hit for a release that is not published, that the other engine's registry has it.
func withOtherRegistry(r *facts.Root, p *facts.Provider, h Hit) Hit {
	elsewhere := p.Published.Elsewhere
	if elsewhere == nil {
		return h
	}
	advice := otherRegistryAdvice(r, p)
	switch {
	case h.Mendable && h.Advice == "":
		h.Advice = "that moves it to another version; " + advice
	case h.Advice == "" || canName(r, p, elsewhere) && p.Published.Mirror == nil:
		h.Advice = advice
	default:
		h.Advice += "; " + advice
	}
	if h.Cause != "" {
		h.Cause += " " + advice
	}
	return h
}

// canName reports whether a root would pass if its user wrote a provider's address at the other registry.
func canName(r *facts.Root, p *facts.Provider, elsewhere *facts.Elsewhere) bool {
	return !r.Rewrites(elsewhere.Address) && len(inDownloads(r, p.Requirements)) == 0
}

// inDownloads returns the requirements that stand in downloaded modules, which the user cannot edit.
func inDownloads(r *facts.Root, requirements modules.VersionRequirements) modules.VersionRequirements {
	return requirements.Where(func(d modules.VersionRequirement) bool { return site(r, d).Downloaded() })
}

// otherRegistryAdvice says what the other registry has of a provider, and how to use that or why the root cannot.
func otherRegistryAdvice(r *facts.Root, p *facts.Provider) string {
	address, version := p.Published.Elsewhere.Address, p.Published.Elsewhere.Version
	has := fmt.Sprintf("%s has %s", address, version)
	switch {
	case r.Rewrites(address):
		return fmt.Sprintf("%s, but %s's read-only init refuses a lock with that address", has, r.Engine.Name.Title())
	case len(inDownloads(r, p.Requirements)) > 0:
		return has + ", but a downloaded module names the source, which only its owner can change"
	case p.Entry != nil:
		const advice = "%s: to use it, write source = %q in each module that needs it, put that address in the lock " +
			"entry, and move any resources with state replace-provider %s %[2]s"
		return fmt.Sprintf(advice, has, address.String(), p.Address)
	}
	return fmt.Sprintf("%s: to use it, write source = %q in each module that needs it", has, address.String())
}
