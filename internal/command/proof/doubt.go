package proof

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// Doubt is a reason why init may need other providers in a folder than were seen. The folder may pass with its lock as
// it is.
type Doubt struct{ Reason, Remedy string }

// CheckOutRemedy is the remedy for a file that a sparse checkout leaves out.
const CheckOutRemedy = "check it out, with git sparse-checkout add"

// FirstGap returns the first doubt about a root, or about a folder that shares its lock file and is not checked out.
// It may be nil.
func FirstGap(g *gather.Gatherer, r *facts.Root) *Doubt {
	return cmp.Or(sharedLockGap(g, r), configurationGap(g, r))
}

// checkMovesDespiteGaps objects to the moves in a lock file that the rules cannot judge, unless the folder is sure to fail without
// them.
func (c *comparison) checkMovesDespiteGaps(ctx context.Context, moves []Move) {
	doubt := sharedLockGap(c.gatherer, c.before)
	if doubt != nil && c.before.Lock.Valid() {
		c.refusef(doubt.Remedy, "it is not safe to %s, since %s", moves[0].action(), doubt.Reason)
		return
	}
	doubt = configurationGap(c.gatherer, c.after)
	if doubt == nil {
		return
	}
	// The look-up shows a version that was withdrawn.
	certain := c.gatherer.Providers.LookUp(ctx, certainPart(c.after, c.before.Lock), gather.Versions)
	failures := slices.DeleteFunc(rules.Check(certain), func(h rules.Hit) bool {
		return !h.Mendable || h.Outcome() != report.Fail
	})
	for _, m := range moves {
		callsFor := func(h rules.Hit) bool {
			isAboutWholeLock := h.Subject == lockfile.Name || h.Subject == c.before.OtherEngine().Host()
			isAddition := m.From == "" // which takes nothing from a folder that fails anyway
			return isAddition || isAboutWholeLock || h.Subject == m.Address && h.Rule.Name != rules.MissingPlatformHash
		}
		if !slices.ContainsFunc(failures, callsFor) {
			c.refusef(doubt.Remedy, "it is not safe to %s, since %s", m.action(), doubt.Reason)
		}
	}
}

func (m Move) action() string {
	switch {
	case m.From == "":
		return "add " + m.Name
	case m.To == "":
		return "remove " + m.Name
	}
	return "move " + m.Name + " from " + m.From
}

// certainPart returns a root with some lock file, and with only the modules that init is sure to read as they were
// seen.
func certainPart(r *facts.Root, lock facts.Lock) *facts.Root {
	certain := *r
	certain.Graph, certain.Lock, certain.Unread = new(modules.Graph), lock, new(report.Gap)
	modules := slices.Clone(r.Graph.Modules[:min(len(r.Graph.Modules), 1)])
	for i := 0; i < len(modules); i++ {
		for _, call := range modules[i].Calls {
			if call.Target != nil && !mayBeOutdatedCopy(call) && !slices.Contains(modules, call.Target) {
				modules = append(modules, call.Target)
			}
		}
	}
	certain.Graph.Modules = modules
	certain.Derive()
	return &certain
}

// configurationGap returns the first part of a root that was not seen as a clean init would see it, or nil.
func configurationGap(g *gather.Gatherer, r *facts.Root) *Doubt {
	if gaps := r.Gaps(); len(gaps) > 0 && (!r.Whole() || r.Graph.Empty) {
		return &Doubt{"part of the root was not seen: " + gaps[0].Reason, gaps[0].Remedy}
	}
	listing, _ := g.Workspace.List(r.Dir)
	isComponents := func(e workspace.Entry) bool {
		return filename.IsComponents(e.Name) || filename.IsBetaComponents(e.Name)
	}
	if r.Kind != facts.Stack && slices.ContainsFunc(listing, isComponents) {
		return &Doubt{
			"the folder is also a Terraform Stack, whose files were not read", "run terraform stacks providers-lock",
		}
	}
	isOwn := func(dir string) bool {
		return dir == path.Join(r.Dir, filename.TestDir) ||
			slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool { return m.Dir == dir })
	}
	for _, file := range g.Finder.Repository(r.Dir).AbsentFiles() {
		if !filename.IsData(file.Name) && path.Base(file.Name) != filename.Lock && isOwn(path.Dir(file.Name)) {
			return &Doubt{g.Workspace.Show(file.Name) + " is not checked out", CheckOutRemedy}
		}
	}
	for _, m := range r.Graph.Modules {
		if i := slices.IndexFunc(m.Calls, mayBeOutdatedCopy); i >= 0 {
			return outdatedCopyGap(r, m.Calls[i])
		}
	}
	return nil
}

// mayBeOutdatedCopy reports whether a call's module was read from an earlier download, while its source may give another one by
// now. A tag counts among such sources, since tags are moved.
func mayBeOutdatedCopy(call *modules.Call) bool {
	if call.Target == nil {
		return false
	}
	pkg, callers := call.Target.Package, call.Caller.Package
	if pkg == nil || pkg.From == modules.Downloaded ||
		!call.Source.IsRemote() && callers != nil && callers.Dir == pkg.Dir {
		return false
	}
	pin, _ := call.Pin()
	return pin != source.Exact && pin != source.Commit && pin != source.Checksum
}

func outdatedCopyGap(r *facts.Root, call *modules.Call) *Doubt {
	from, remedy := "the copy that init has installed", edit.GoOnlineRemedy
	if call.Target.Package.From == modules.Recorded {
		from = "the module lock"
	}
	if r.Online { // so only the engine downloads such a source
		remedy = "pin that source to its content, or let the engine do it, with init -upgrade"
	}
	return &Doubt{fmt.Sprintf("%s was read from %s, and may have changed since", call.Label(), from), remedy}
}

// sharedLockGap returns a doubt if a folder that is not checked out may use a root's lock file, and otherwise nil.
func sharedLockGap(g *gather.Gatherer, r *facts.Root) *Doubt {
	absent := g.Finder.Repository(r.Dir).AbsentFiles()
	isAbsent := func(name string) bool {
		return slices.ContainsFunc(absent, func(file discover.AbsentFile) bool { return file.Name == name })
	}
	for _, file := range absent {
		dir, base := path.Dir(file.Name), path.Base(file.Name)
		target, _ := g.Workspace.Real(file.Target)
		reason := ""
		switch isLink := base == filename.Lock && file.Link; {
		case dir == r.Dir:
		case isLink && file.Target == "":
			reason = "the lock may be shared with %s, which is not checked out"
		case isLink && cmp.Or(target, file.Target) == r.Lock.Name:
			reason = "the lock is shared with %s, which is not checked out"
		case r.Lock.Borrowed && base == filename.Unit && !isAbsent(path.Join(dir, filename.Lock)):
			reason = "the lock comes with a module, and may be shared with the unit %s, which is not checked out"
		case dir == path.Dir(r.Lock.Name) && filename.IsCode(base): // a pattern that is no cone can split a folder
			reason = "the lock lies in %s, whose files are not all checked out"
		}
		if reason != "" {
			return &Doubt{fmt.Sprintf(reason, g.Workspace.Show(dir)), CheckOutRemedy}
		}
	}
	return nil
}
