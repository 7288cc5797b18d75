package mirror

import (
	"context"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/install"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/release"
	"github.com/lockaudit/lockaudit/lockfile"
)

// job is the work on one package.
type job struct {
	registry.Package
	roots []string   // all that lock it
	locks []lockedBy // those of their entries that the policy allows

	status   install.Status
	hashes   release.Package // of the package that is in the mirror; zero if there is none that can be used
	damage   string          // what is wrong with it, if the status is Damaged
	shadowed bool            // the damage is in an unpacked copy beside the zip
	log      install.Log
}

func (j *job) isPending() bool { return slices.Contains(pendingStatuses, j.status) }

// inspect finds out whether the mirror has the package that the lock files vouch for. It asks for no package.
func (j *job) inspect(ctx context.Context, opts Options) {
	j.log, j.hashes, j.damage, j.shadowed = nil, release.Package{}, "", false
	target := opts.Target
	if packed := (registry.Target{Dir: target.Dir, Packed: true}); opts.Check && !target.Has(j.Package) {
		target.Packed = target.Packed || packed.Has(j.Package) // init takes either form from a folder
	}
	switch link := target.LinkTo(j.Package); {
	case len(j.locks) == 0:
		j.status = install.Refused
		return
	case link != "":
		j.fail(diag.Refused.Errorf("put a folder in its place", "%s is a link, which init does not follow there", link))
		return
	case target.Has(j.Package):
		j.status = j.verify(ctx, target)
	default:
		j.status = Missing
	}
	if j.status == Present {
		j.checkCoverage(j.hashes, target.Packed)
		if opts.Packed && !target.Lists(j.Package, j.hashes) {
			j.status = Unlisted
		}
	} else if len(j.eligibleLocks(ctx)) == 0 {
		j.status = j.log.Worst()
	}
}

// verify returns the status of the file or folder that the mirror has for the package.
func (j *job) verify(ctx context.Context, target registry.Target) install.Status {
	var hashes []lockfile.Hash
	for _, l := range j.locks {
		hashes = append(hashes, l.Hashes...)
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	session := j.locks[0].g.Session
	found, err := session.Inspect(ctx, target, j.Package, hashes)
	if err != nil {
		j.damage = "cannot be used: " + err.Error()
		return Damaged
	}
	j.hashes = found
	if !found.IsVouchedFor(hashes) {
		j.damage = "has no hash that a lock file has"
		return Damaged
	}
	// In a folder with both forms, init takes the unpacked one.
	if unpacked := (registry.Target{Dir: target.Dir}); target.Packed && unpacked.Has(j.Package) {
		if other, err := session.Inspect(ctx, unpacked, j.Package, nil); err != nil || other.H1 != found.H1 {
			j.damage, j.shadowed = "lies beside a damaged unpacked copy", true
			return Damaged
		}
	}
	return Present
}

// eligibleLocks returns the entries for which the package may be fetched, and logs what speaks against each other one.
func (j *job) eligibleLocks(ctx context.Context) (eligible []lockedBy) {
	j.log = nil
	for _, l := range j.locks {
		violation, err := l.g.Vetter.Provider(ctx, l.Root, j.Provider, j.Number)
		switch {
		case err != nil:
			j.log.AddError(l.Root, l.location(), err)
		case j.log.AddViolation(l.g, l.Root, l.location(), violation):
		case !l.HasHashes():
			j.log.Add(install.Refused, l.Root, l.location(), j.noHashes(), runFix)
		default:
			eligible = append(eligible, l)
		}
	}
	return eligible
}

const runFix = "run lockaudit fix, and commit the lock file"

func (j *job) noHashes() string {
	return "the lock file has no hash of " + j.Version.String() + ", and so vouches for no package"
}

// fail ends the job with an error that concerns every root.
func (j *job) fail(err error) {
	for _, l := range j.locks {
		j.log.AddError(l.Root, l.location(), err)
	}
	j.status = j.log.Worst()
}

// checkCoverage logs each entry with which init would not take a package from the mirror, or would take it unchecked.
func (j *job) checkCoverage(p release.Package, packed bool) {
	mirrored := p
	if !packed {
		mirrored = release.Package{H1: p.H1, PackedH1: p.H1, Unpacked: true}
	}
	var inMirror release.Release
	inMirror.AddPackage(j.Platform, mirrored)
	remedy := "run lockaudit fix --platform " + string(j.Platform) + ", which adds the hash or says why it cannot"
	for _, l := range j.locks {
		log := func(status install.Status, format string) {
			j.log.Add(status, l.Root, l.location(), fmt.Sprintf(format, j.Package), remedy)
		}
		switch coverage := inMirror.Coverage(l.Entry, j.Platform); {
		case !l.HasHashes():
			j.log.Add(install.Refused, l.Root, l.location(), j.noHashes(), runFix)
		case coverage == release.Covered:
		case !p.IsVouchedFor(l.Hashes) && (p.ZH != "" || coverage == release.Refused):
			log(install.Refused, "the lock file has no hash of the package of %s")
		case coverage == release.Refused:
			log(install.Refused, "the lock file lacks the hash with which init checks the mirror's package of %s")
		case !l.PlainInit:
			log(install.Warning, "the lock file has no h1: of %s, so the command after init refuses that package")
		}
	}
}
