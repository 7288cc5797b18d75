package rules

import (
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/modules"
)

func versionUnavailable(r *facts.Root) []Hit {
	// Leave out those that an empty intersection causes.
	hits := slices.DeleteFunc(faults(diag.Unavailable)(r), func(h Hit) bool {
		return len(h.Blamed) > 0 && slices.ContainsFunc(r.Calls, func(c facts.Call) bool {
			return c.Constraints.Conflict() != nil && r.Site(c.Caller, c.Pos).At == h.Blamed[0].Location
		})
	})
	for _, p := range r.Providers {
		if !p.LookedUp() || len(p.Requirements) == 0 && !slices.Contains(keptProviders(r), p) || p.Conflict != nil {
			continue
		}
		if h, found := unavailable(r, p); found {
			h.Subject = p.Address.String()
			if why := p.Published.Uninstallable; why != nil && why.OfServer { // it is the same for every provider
				h.Subject, h.Cause = "", why.Message
			}
			h = withOtherRegistry(r, p, h)
			hits = append(hits, h)
		}
	}
	return append(hits, selectionUnavailable(r)...)
}

// unavailable returns the hit for a provider that is not published at all, not in a version that the constraints admit,
// or not in the locked one.
func unavailable(r *facts.Root, p *facts.Provider) (h Hit, found bool) {
	published := p.Published
	_, satisfiable := p.Newest()
	switch {
	case len(published.Versions) == 0:
		h = noVersions(r, p)
	case !satisfiable && len(p.Constraints) > 0 && (r.Whole() || p.Entry == nil || r.Stale(p)):
		blamed := minimalUnsatisfiable(p)
		allowed, newest := blamed.Intersection(), published.Versions[len(published.Versions)-1]
		h = Hit{
			At:      site(r, blamed[0]).Own,
			Blamed:  evidence(r, blamed...),
			Message: fmt.Sprintf("%s has no version of %s in the range %s", published.Where, name(r, p), allowed),
			Advice:  fmt.Sprintf("allow a published one: the newest is %s", newest),
		}
		if only, exact := allowed.Single(); exact {
			h.Message = fmt.Sprintf("%s does not have %s %s", published.Where, name(r, p), only)
		}
		if published.Mirror != nil {
			h = withMirrorRemedy(r, p, neededRelease(r, p), h)
		}
	case p.Entry != nil && !r.Stale(p) && !slices.Contains(published.Versions, p.Entry.Version):
		h = lockedVersionHit(r, p)
		h.Message = nameAndVersion(r, p) + " is locked, and " + published.Where + " does not have that version"
		h.Mendable, h.Command = true, upgradeCommand(r)
		if published.Mirror != nil {
			h = blameMirror(r, p, h)
		}
	case published.Uninstallable != nil && p.Entry != nil:
		h = lockedVersionHit(r, p)
		h.Message = published.Uninstallable.Message
		h = withReplacement(r, p, h)
	default:
		return h, false
	}
	return h, true
}

// noVersions returns the hit for a provider of which init gets no version at all.
func noVersions(r *facts.Root, p *facts.Provider) Hit {
	published := p.Published
	h := Hit{
		At:      r.Place(p),
		Cause:   "unknown",
		Message: fmt.Sprintf("%s has no provider %s", published.Where, name(r, p)),
		Advice:  "correct its source, or supply a token that can see it",
	}
	switch {
	case published.Uninstallable != nil:
		h.Cause, h.Message, h.Advice = "refused", published.Uninstallable.Message, published.Uninstallable.Hint
		return h
	case published.Where == "":
		h.Message = "no method in provider_installation covers " + name(r, p)
		h.Advice = "include it in one, in the CLI config file"
	case published.Mirror != nil:
		h = withMirrorRemedy(r, p, neededRelease(r, p), h)
		h.Advice += "; or correct its source"
	}
	if len(p.Requirements) > 0 {
		h.At, h.Related = site(r, p.Requirements[0]).Own, evidence(r, p.Requirements[0])
	}
	return h
}

// withReplacement gives a hit the remedy for a version that is listed and cannot be installed.
func withReplacement(r *facts.Root, p *facts.Provider, h Hit) Hit {
	h.Advice = p.Published.Uninstallable.Hint
	if to := p.Published.Replacement; to != nil && p.Published.Uninstallable.Kind == diag.Deleted {
		h.Run = []string{"upgrade", name(r, p) + "@" + to.String()}
		h.Advice = "or ask its publisher to restore that release"
		h.Cause += " " + to.String()
	}
	return h
}

// neededRelease names what a mirror has to hold for a root to pass.
func neededRelease(r *facts.Root, p *facts.Provider) string {
	if entry := r.EntryMeantFor(p); entry != nil && p.Constraints.Admits(entry.Version) {
		return name(r, p) + " " + entry.Version.String()
	}
	return "a release of " + name(r, p) + " that fits"
}

// withMirrorRemedy gives a hit the remedy for something of a provider that its mirror lacks. lockaudit mirror fetches
// only what is locked, and the hit has that command only if the mirror is a folder of this machine.
func withMirrorRemedy(r *facts.Root, p *facts.Provider, lacking string, h Hit) Hit {
	switch mirror := p.Published.Mirror; {
	case p.Entry == nil || p.Published.Selected != nil || r.Stale(p):
		h.Advice = mirror.Remedy(lacking)
	case mirror.Folder != "":
		h.Run, h.Advice = []string{"mirror", r.ShowPath(mirror.Folder)}, mirror.Remedy(lacking)
		if h.Cause != "" { // a relative path may be another folder for each root
			h.Cause += " " + r.ShowPath(mirror.Folder)
		}
	default:
		h.Advice = mirror.RemedyForLocked(lacking)
	}
	return orByHand(h)
}

// blameMirror rewords the hit for a locked version that a mirror lacks. The lock file may be sound, so the hit offers
// to change it only if that moves the provider forward.
func blameMirror(r *facts.Root, p *facts.Provider, h Hit) Hit {
	h = withMirrorRemedy(r, p, neededRelease(r, p), h)
	switch newest, found := p.Newest(); {
	case !found || !p.Entry.Version.LessThan(newest):
		h.Mendable, h.Command = false, ""
	case h.Run != nil:
		h.OrElse, h.Command = "or have lockaudit fix move it to a newer version", ""
	default:
		h.Advice = "that moves it to a newer version. To keep this one, " + h.Advice
	}
	h.Cause += " " + h.Advice
	return h
}

// lockedVersionHit starts a hit that all the roots which lock the same version of a provider share.
func lockedVersionHit(r *facts.Root, p *facts.Provider) Hit {
	related := note(r, facts.VersionOf(p.Entry), "locked here")
	return Hit{At: r.Place(p), Cause: p.Entry.Version.String(), Related: related}
}

// minimalUnsatisfiable drops each of a provider's constraints that is not needed to exclude every published version.
func minimalUnsatisfiable(p *facts.Provider) modules.VersionRequirements {
	blamed := p.Constraints
	for i := len(blamed) - 1; i >= 0 && len(blamed) > 1; i-- {
		rest := slices.Delete(slices.Clone(blamed), i, i+1)
		admitted := func(v constraint.Version) bool { return len(rest.Excluding(v)) == 0 }
		if !slices.ContainsFunc(p.Published.Versions, admitted) {
			blamed = rest
		}
	}
	return blamed
}

func platformUnavailable(r *facts.Root) []Hit {
	var hits []Hit
	for _, p := range append(keptProviders(r), selectedByInit(r)...) {
		if p.Release == nil {
			continue
		}
		absent := slices.DeleteFunc(slices.Clone(r.Platforms), func(on platform.Platform) bool {
			return p.Release.Has(on) || slices.Contains(p.Unmirrored(), on)
		})
		if len(absent) == 0 {
			continue
		}
		for _, alike := range text.GroupBy(absent, p.Published.Mirror.Serves) {
			hits = append(hits, noPackage(r, p, alike))
		}
	}
	return hits
}

// noPackage returns the hit for some platforms that the locked version has no package for. Either a mirror serves all
// of them, or the registry does.
func noPackage(r *facts.Root, p *facts.Provider, absent []platform.Platform) Hit {
	where, h := p.Published.Where, Hit{Advice: portableRelease(p)}
	if mirror := p.Published.Mirror; mirror.Serves(absent[0]) {
		h = withMirrorRemedy(r, p, "its "+text.Plural(len(absent), "package")+" for "+text.Join(absent), h)
	} else if mirror != nil {
		where = p.Address.Host
	}
	if p.Published.Selected != nil && h.Advice == "" {
		h.Advice = "a plain init takes that version, so lock or require one that has the package"
	}
	h.Subject, h.At, h.Platforms = p.Address.String(), r.Place(p), text.Strings(absent)
	h.Cause = fmt.Sprint(p.Entry.Version, absent, h.Advice, h.Run)
	h.Message = fmt.Sprintf("%s has no package of %s for %s", where, nameAndVersion(r, p), text.Join(absent))
	return h
}

// portableRelease returns the advice to move to a release that has every required platform, or "" if there is none.
func portableRelease(p *facts.Provider) string {
	if p.Published == nil || p.Published.Replacement == nil {
		return ""
	}
	v := *p.Published.Replacement
	if !p.Constraints.Admits(v) {
		return fmt.Sprintf("allow %s and move to it: it is the newest release with every required platform", v)
	}
	advice := fmt.Sprintf("move to %s, the newest allowed release with every required platform", v)
	if newest, _ := p.Newest(); v != newest {
		advice += fmt.Sprintf(`, and add "<= %s" to a constraint, or init -upgrade will move past it`, v)
	}
	return advice
}

func upgradeAvailable(r *facts.Root) []Hit {
	var hits, lackingPlatform []Hit
	for _, p := range r.Providers {
		if !r.Whole() || !p.LookedUp() || p.Release == nil {
			continue
		}
		newest, ok := p.Newest()
		if !ok || !p.Entry.Version.LessThan(newest) || p.Published.Violation != nil {
			continue
		}
		h := Hit{
			Subject:    p.Address.String(),
			At:         r.Place(p),
			Cause:      newest.String(),
			Message:    "init -upgrade would move " + name(r, p) + " from ",
			Value:      p.Entry.Version.String(),
			AfterValue: " to " + newest.String(),
			Upgrade:    name(r, p),
		}
		lacksOne := true
		switch {
		case len(p.Unmirrored()) > 0 && !slices.Contains(p.Published.Portable, newest):
			h.Upgrade, h.Cause = "", h.Cause+" mirrored"
			h.Advice = "first " + p.Published.Mirror.Remedy("its packages for "+text.Join(p.Unmirrored()))
		case p.Published.LacksPlatform(newest):
			h = withoutLosingPlatforms(h, p)
		default:
			lacksOne = false
		}
		if beyond, ceilings := p.NewestExcluded(); len(ceilings) > 0 {
			h.AfterValue += fmt.Sprintf("; the newest release, %s, is held back", beyond)
			h.Related = evidence(r, ceilings...)
		}
		if lacksOne {
			lackingPlatform = append(lackingPlatform, h)
		} else {
			hits = append(hits, h)
		}
	}
	return slices.Concat(mendedBy(upgradeCommand, r, hits), lackingPlatform, upgradesForbidden(r))
}

// withoutLosingPlatforms rewords the hit for an upgrade to a version that lacks a required platform. It then offers
// only the move that fix would make.
func withoutLosingPlatforms(h Hit, p *facts.Provider) Hit {
	h.Cause += " narrower"
	h.AfterValue += ", which lacks a required platform"
	h.Advice = "do not run init -upgrade, which looks only at the platform that it runs on"
	if to := p.Published.Upgrade; to != nil {
		h.Cause += " " + to.String()
		h.AfterValue += fmt.Sprintf("; %s is the newest allowed release that has them all", to)
		h.Mendable = true
	} else {
		h.Upgrade = ""
	}
	return h
}
