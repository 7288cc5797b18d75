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
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// Each command line here must work when pasted alone, whatever else is wrong with the root's lock.

// mendedBy gives a rule's hits the one command that mends them all. Making that command looks at every provider, so it
// is done only once.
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

// reselect brings the lock's set of providers up to date, and then its hashes.
func reselect(r *facts.Root) string {
	if slices.ContainsFunc(r.Providers, r.Stale) {
		return upgrade(r)
	}
	return initAndLock(r, "init -backend=false")
}

func upgrade(r *facts.Root) string { return initAndLock(r, "init -backend=false -upgrade") }

func initAndLock(r *facts.Root, init string) string {
	var steps []string
	// Its command takes no list of providers.
	if blocking := unverifiable(r); len(blocking) > 0 && r.Kind != facts.Stack {
		steps = []string{r.Command("get"), lock(r, blocking)}
	}
	steps = append(steps, r.Command(init))
	if slices.Equal(r.Platforms, []platform.Platform{platform.Host}) {
		// init has already locked the providers that providers lock overlooks.
		return strings.Join(append(steps, lock(r, nil)), " && ")
	}
	return strings.Join(append(steps, lockAll(r)), " && ")
}

// rehash adds the required platforms' hashes, and installs no provider.
func rehash(r *facts.Root) string {
	if slices.ContainsFunc(r.Providers, r.Stale) {
		return reselect(r) // any other command stops at the stale selection
	}
	return r.Command("get") + " && " + lockAll(r)
}

// lock returns the engine's only command that records the h1 of another platform, for some providers or else for all.
// It needs the modules to be installed. It does not read provider_installation, so it is run once for each mirror.
func lock(r *facts.Root, only []*facts.Provider) string {
	providers := only
	if only == nil {
		providers = slices.DeleteFunc(slices.Clone(r.Providers), func(p *facts.Provider) bool {
			return len(p.Requirements) == 0
		})
	}
	groups := screen.GroupBy(providers, func(p *facts.Provider) facts.Mirror { return p.Mirror })
	platforms := "providers lock -platform=" + strings.Join(text.Strings(r.Platforms), " -platform=")
	if len(groups) == 0 || r.Kind == facts.Stack {
		return r.Command(platforms)
	}
	var commands []string
	for _, group := range groups {
		args := []string{platforms}
		if mirror := group[0].Mirror; mirror.Location != "" {
			args = append(args, mirror.Flag+"="+render.ShellWord(mirror.Location))
		} else if mirror.Flag != "" {
			args = append(args, mirror.Flag+`="${MIRROR_URL:?}"`)
		}
		for _, p := range group {
			if only != nil || len(groups) > 1 {
				args = append(args, p.Address.String())
			}
		}
		commands = append(commands, r.Command(strings.Join(args, " ")))
	}
	return strings.Join(commands, " && ")
}

func lockAll(r *facts.Root) string {
	entries := overlooked(r)
	if entries == "" {
		return lock(r, nil)
	}
	file := render.ShellWord("./" + path.Join(r.Path(), "lockaudit_override.tf.json"))
	declare := render.ShellWord(`{"terraform":{"required_providers":{` + entries + `}}}`)
	// The file is removed either way, and the line still fails if any command before that has failed.
	return fmt.Sprintf("echo %s > %s && %s && rm -f %[2]s || { rm -f %[2]s; false; }", declare, file, lock(r, nil))
}

// unverifiable returns the providers whose packages init may refuse until they have more hashes.
func unverifiable(r *facts.Root) (providers []*facts.Provider) {
	for _, p := range kept(r) {
		h1, zh := p.Entry.Count(lockfile.H1), p.Entry.Count(lockfile.ZH)
		if zh == 0 && h1 > 0 && h1 < len(r.Platforms) && !r.Stale(p) &&
			slices.ContainsFunc(p.Requirements, modules.VersionRequirement.InConfiguration) {
			providers = append(providers, p)
		}
	}
	return providers
}

// overlooked returns JSON entries of required_providers for the providers that only tests or the state need.
// Unless they are declared, providers lock skips them.
func overlooked(r *facts.Root) string {
	var entries []string
	for _, p := range r.Providers {
		if len(p.Requirements) > 0 && !slices.ContainsFunc(p.Requirements, modules.VersionRequirement.InConfiguration) {
			entries = append(entries, fmt.Sprintf(`"extra%d":{"source":%q}`, len(entries)+1, p.Address))
		}
	}
	return strings.Join(entries, ",")
}
