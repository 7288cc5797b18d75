package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Each command line here must work when pasted alone, whatever else is wrong with the root's lock.

// mendedBy marks hits as mendable by fix, and gives them the one engine command that mends them all. Making that
// command looks at every provider, so it is done only once.
func mendedBy(command func(*facts.Root) string, r *facts.Root, hits []Hit) []Hit {
	if len(hits) == 0 {
		return nil
	}
	line := command(r)
	for i := range hits {
		hits[i].Mendable, hits[i].Command = true, line
	}
	return hits
}

// reselectCommand returns the engine's commands that bring the lock's providers up to date, and then its hashes.
func reselectCommand(r *facts.Root) string {
	if slices.ContainsFunc(r.Providers, r.Stale) || len(staleAfterRewrite(r)) > 0 {
		return upgradeCommand(r)
	}
	return initAndLock(r, facts.Init)
}

// upgradeCommand is [reselectCommand] with init -upgrade, which may move every provider. It returns "" if that
// would take one back to what a mirror holds.
func upgradeCommand(r *facts.Root) string {
	if slices.ContainsFunc(r.Providers, (*facts.Provider).MirrorLags) {
		return ""
	}
	return initAndLock(r, facts.InitUpgrade)
}

// initAndLock returns a command line that runs init, and then records the hashes of every required platform. If init
// would refuse a package for lack of a hash, the line records those hashes first.
func initAndLock(r *facts.Root, init facts.EngineCommand) string {
	var steps []string
	// A Stack's command for locking takes no list of providers.
	if blocking := tooFewHashesForInit(r); len(blocking) > 0 && r.Kind != facts.Stack {
		steps = []string{r.Command(facts.Get), lockCommand(r, blocking)}
	}
	steps = append(steps, r.Command(init))
	if slices.Equal(r.Platforms, []platform.Platform{platform.Host}) {
		// init has already locked the providers that providers lock overlooks.
		return strings.Join(append(steps, lockCommand(r, nil)), " && ")
	}
	return thenLockAll(r, steps...)
}

// rehashCommand returns the engine's commands that add the required platforms' hashes, and install no provider.
func rehashCommand(r *facts.Root) string {
	if slices.ContainsFunc(r.Providers, r.Stale) {
		return reselectCommand(r) // any other command stops at the stale selection
	}
	return thenLockAll(r, r.Command(facts.Get))
}

// lockCommand returns providers lock for some providers, or for all if only is nil. No other command of the engine
// records the h1 of another platform. It needs the modules to be installed. It does not read provider_installation, so
// it is run once for each mirror.
func lockCommand(r *facts.Root, only []*facts.Provider) string {
	providers := only
	if only == nil {
		providers = slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
			return len(p.Requirements) == 0
		})
	}
	groups := text.GroupBy(providers, mirrorToLockFrom)
	var platforms []string
	for _, on := range r.Platforms {
		platforms = append(platforms, "-platform="+string(on))
	}
	if len(groups) == 0 || r.Kind == facts.Stack {
		return r.Command(facts.ProvidersLock(platforms...))
	}
	var commands []string
	for _, group := range groups {
		args := slices.Clone(platforms)
		if mirror := mirrorToLockFrom(group[0]); mirror.Location != "" {
			args = append(args, render.ShellFlag(mirror.Flag, mirror.Location))
		} else if mirror.Flag != "" {
			args = append(args, mirror.Flag+"="+mirrorURL[render.UserShell])
		}
		for _, p := range group {
			if only != nil || len(groups) > 1 {
				args = append(args, p.Address.String())
			}
		}
		commands = append(commands, r.Command(facts.ProvidersLock(args...)))
	}
	return strings.Join(commands, " && ")
}

// mirrorURL stands for the address of a mirror that is not shown. The shells of Windows have no variable in common.
var mirrorURL = map[render.Shell]string{render.POSIX: `"${MIRROR_URL:?}"`, render.Windows: "MIRROR_URL"}

// mirrorToLockFrom returns the mirror that providers lock is to use. One that lacks a required platform would make that
// command fail, so the registry is used instead.
func mirrorToLockFrom(p *facts.Provider) facts.Mirror {
	if len(p.Unmirrored()) > 0 {
		return facts.Mirror{}
	}
	return p.Mirror
}

// thenLockAll returns some steps and then [lockAllCommand]. It returns "" where that takes a POSIX shell and the user
// has none, which leaves fix as the remedy.
func thenLockAll(r *facts.Root, steps ...string) string {
	if render.UserShell != render.POSIX && undeclaredProviders(r) != "" {
		return ""
	}
	return strings.Join(append(steps, lockAllCommand(r)), " && ")
}

// lockAllCommand is [lockCommand] for every provider, with a temporary override file for those that it would skip.
func lockAllCommand(r *facts.Root) string {
	entries := undeclaredProviders(r)
	if entries == "" {
		return lockCommand(r, nil)
	}
	file := render.ShellWord("./" + path.Join(r.Path(), "lockaudit_override.tf.json"))
	declare := render.ShellWord(`{"terraform":{"required_providers":{` + entries + `}}}`)
	// The file is removed either way, and the line still fails if any command before that has failed.
	const format = "echo %s > %s && %s && rm -f %[2]s || { rm -f %[2]s; false; }"
	return fmt.Sprintf(format, declare, file, lockCommand(r, nil))
}

// tooFewHashesForInit returns the providers whose packages init may refuse until they have more hashes.
func tooFewHashesForInit(r *facts.Root) (providers []*facts.Provider) {
	for _, p := range keptProviders(r) {
		h1, zh := p.Entry.Count(lockfile.H1), p.Entry.Count(lockfile.ZH)
		if zh == 0 && h1 > 0 && h1 < len(r.Platforms) && !r.Stale(p) &&
			slices.ContainsFunc(p.Requirements, modules.VersionRequirement.InConfiguration) {
			providers = append(providers, p)
		}
	}
	return providers
}

// undeclaredProviders returns JSON entries of required_providers for the providers that only tests or the state need.
// Unless they are declared, providers lock skips them.
func undeclaredProviders(r *facts.Root) string {
	var entries []string
	for _, p := range r.Providers {
		if len(p.Requirements) > 0 && !slices.ContainsFunc(p.Requirements, modules.VersionRequirement.InConfiguration) {
			entries = append(entries, fmt.Sprintf(`"extra%d":{"source":%q}`, len(entries)+1, p.Address))
		}
	}
	return strings.Join(entries, ",")
}
