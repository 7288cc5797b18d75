package view

import (
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/modules"
)

// moduleID is the same for all the spellings of one module's source.
type moduleID struct {
	address policy.Address
	origin  string // for a source that has no address, or whose address would say too little or too much
	subdir  string
}

// identify returns the identity of the module that a call names.
func identify(call *modules.Call) moduleID {
	s := call.Source.Parsed()
	// The address of an archive is that of its host's repository or bucket, which holds other archives too.
	if call.Source.IsPrivate() || !s.Kind.HasTags() && !s.Kind.HasVersions() {
		return moduleID{origin: s.Origin()}
	}
	id := moduleID{subdir: path.Clean("/" + s.Subdir)}
	if address, isRemote := policy.OfModule(s); isRemote {
		id.address = address
	} else {
		id.origin = s.Repository()
	}
	return id
}

// moduleNames gives each module one name, however its calls spell the source.
type moduleNames struct {
	byID      map[moduleID]string
	spellings map[string][]string // by name, for the modules that have several
}

// moduleNamesIn names each module of some roots by its most common spelling, or the first of those in order.
func moduleNamesIn(roots []*facts.Root) moduleNames {
	counts := map[moduleID]map[string]int{}
	for _, r := range roots {
		if r.Library {
			continue
		}
		for _, call := range r.Calls {
			id := identify(call.Call)
			if counts[id] == nil {
				counts[id] = map[string]int{}
			}
			counts[id][call.Source.Parsed().Origin()]++
		}
	}
	names := moduleNames{map[moduleID]string{}, map[string][]string{}}
	for id, count := range counts {
		spellings := slices.Sorted(maps.Keys(count))
		name := slices.MaxFunc(spellings, func(a, b string) int { return count[a] - count[b] })
		names.byID[id] = name
		if len(spellings) > 1 {
			names.spellings[name] = spellings
		}
	}
	return names
}

// of returns the name of the module that a root calls.
func (n moduleNames) of(call *modules.Call) string { return n.byID[identify(call)] }
