package rules

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/platform"
	"github.com/lockaudit/lockaudit/internal/text"
)

// Each command line here must work when pasted alone, whatever else is wrong with the root's lock.

// reselect brings the lock's set of providers up to date, and then its hashes.
func reselect(r *facts.Root) string { return lockAfter(r, "init -backend=false") }

// rehash does not start with init, which on an uncovered platform refuses the very package that it should add.
func rehash(r *facts.Root) string { return lockAfter(r, "get") }

// lockAfter ends with providers lock, the only command that records another platform's h1.
// That needs the modules, which the first command installs.
func lockAfter(r *facts.Root, first string) string {
	lock := "providers lock -platform=" + strings.Join(text.Strings(r.Platforms), " -platform=")
	if r.Unit {
		return "terragrunt run --working-dir=" + text.Shell(r.Path()) + " -- " + lock
	}
	if slices.ContainsFunc(r.Providers, r.Stale) {
		first = "init -backend=false -upgrade" // any other command stops at the stale selection
	}
	initSuffices := first != "get" && slices.Equal(r.Platforms, []platform.Platform{platform.Host})
	if entries := overlooked(r); entries != "" && !initSuffices {
		file := text.Shell("./" + path.Join(r.Path(), "lockaudit_override.tf.json"))
		declare := text.Shell(`{"terraform":{"required_providers":{` + entries + `}}}`)
		return fmt.Sprintf("%s && echo %s > %s && %s; rm -f %[3]s", r.Command(first), declare, file, r.Command(lock))
	}
	return r.Command(first) + " && " + r.Command(lock)
}

// overlooked declares the providers that only tests or the state need. providers lock skips them otherwise.
func overlooked(r *facts.Root) string {
	var entries []string
	for _, p := range r.Providers {
		if len(p.Needs) > 0 && !slices.ContainsFunc(p.Needs, facts.Demand.InConfiguration) {
			entries = append(entries, fmt.Sprintf(`"extra%d":{"source":%q}`, len(entries)+1, p.Address))
		}
	}
	return strings.Join(entries, ",")
}
