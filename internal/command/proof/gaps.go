package proof

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/rules"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// CheckOutRemedy is the remedy for a file that a sparse checkout leaves out.
const CheckOutRemedy = "check it out, with git sparse-checkout add"

// FirstGap returns the first reason why init may need other providers in a root's lock file than were seen, or nil.
// While there is one, the root may pass with its lock file as it is, so no entry should move without need.
func FirstGap(g *gather.Gatherer, r *facts.Root) *diag.Gap {
	return cmp.Or(sharedLockGap(g, r), configurationGap(g, r))
}

// checkMovesDespiteGaps refuses the moves in a lock file that a gap makes unsafe, since the folder may pass with its
// lock file as it is. It lets a move through if the part that was seen is sure to fail without it.
func (c *comparison) checkMovesDespiteGaps(ctx context.Context, moves []Move) {
	const unsafe = "it is not safe to %s, since %s"
	if gap := sharedLockGap(c.gatherer, c.before); gap != nil && c.before.Lock.Valid() {
		c.refusef(gap.Hint, unsafe, moves[0].action(), gap.Reason)
		return
	}
	gap := configurationGap(c.gatherer, c.after)
	if gap == nil {
		return
	}
	// The look-up shows a version that was withdrawn.
	certain := c.gatherer.Providers.LookUp(ctx, certainPart(c.after, c.before.Lock), gather.Versions)
	failures := slices.DeleteFunc(rules.Check(certain), func(h rules.Hit) bool {
		return !h.Mendable || h.Outcome() != report.Fail
	})
	for _, m := range moves {
		justifiesMove := func(h rules.Hit) bool {
			isAboutWholeLock := h.Subject == lockfile.Name || h.Subject == c.before.OtherEngine().Host()
			isAddition := m.From == "" // which takes nothing from a folder that fails anyway
			return isAddition || isAboutWholeLock || h.Subject == m.Address && h.Rule.Name != rules.MissingPlatformHash
		}
		if !slices.ContainsFunc(failures, justifiesMove) {
			c.refusef(gap.Hint, unsafe, m.action(), gap.Reason)
		}
	}
}

// action returns the move as a verb phrase, such as "remove hashicorp/aws".
func (m Move) action() string {
	switch {
	case m.From == "":
		return "add " + m.Name
	case m.To == "":
		return "remove " + m.Name
	}
	return "move " + m.Name + " from " + m.From
}

// certainPart returns a copy of a root that has the given lock file, and only those modules that init is sure to
// read just as they were seen.
func certainPart(r *facts.Root, lock facts.Lock) *facts.Root {
	certain := *r
	certain.Lock = lock
	certain.Unread = new(report.Gap) // so that no entry counts as unused
	kept := slices.Clone(r.Graph.Modules[:min(len(r.Graph.Modules), 1)])
	for i := 0; i < len(kept); i++ {
		for _, call := range kept[i].Calls {
			if call.Target != nil && !mayBeOutdatedCopy(call) && !slices.Contains(kept, call.Target) {
				kept = append(kept, call.Target)
			}
		}
	}
	certain.Graph = &modules.Graph{Modules: kept}
	certain.Derive()
	return &certain
}

// configurationGap returns the first part of a root's configuration that was not seen as a clean
// init would see it, or nil.
func configurationGap(g *gather.Gatherer, r *facts.Root) *diag.Gap {
	if gaps := r.Gaps(); len(gaps) > 0 && (!r.Whole() || r.Graph.Empty) {
		return notRead("part of the root was not seen: "+gaps[0].Reason, gaps[0].Remedy)
	}
	listing, _ := g.Workspace.List(r.Dir)
	isComponents := func(e workspace.Entry) bool {
		return filename.IsComponents(e.Name) || filename.IsBetaComponents(e.Name)
	}
	if r.Kind != facts.Stack && slices.ContainsFunc(listing, isComponents) {
		return notRead("the folder is also a Terraform Stack, whose files were not read",
			"run terraform stacks providers-lock")
	}
	isOwn := func(dir string) bool {
		return dir == path.Join(r.Dir, filename.TestDir) ||
			slices.ContainsFunc(r.Graph.Modules, func(m *modules.Module) bool { return m.Dir == dir })
	}
	for _, file := range g.Finder.Repository(r.Dir).AbsentFiles() {
		if !filename.IsData(file.Name) && path.Base(file.Name) != filename.Lock && isOwn(path.Dir(file.Name)) {
			return notRead(g.Workspace.Show(file.Name)+" is not checked out", CheckOutRemedy)
		}
	}
	for _, m := range r.Graph.Modules {
		if i := slices.IndexFunc(m.Calls, mayBeOutdatedCopy); i >= 0 {
			return outdatedCopyGap(r, m.Calls[i])
		}
	}
	return nil
}

// mayBeOutdatedCopy reports whether a call's module was read from an earlier download, and its source may have other
// content since. That goes for a tag too, since tags get moved.
func mayBeOutdatedCopy(call *modules.Call) bool {
	if call.Target == nil {
		return false
	}
	pkg, callers := call.Target.Package, call.Caller.Package
	if pkg == nil || pkg.From == modules.Downloaded {
		return false
	}
	if !call.Source.IsRemote() && callers != nil && callers.Dir == pkg.Dir {
		return false // a local call inside the package; the call that fetched the package decides
	}
	pin, _ := call.Pin()
	return !pin.FixesContent()
}

// outdatedCopyGap returns the gap for a call of which [mayBeOutdatedCopy] is true.
func outdatedCopyGap(r *facts.Root, call *modules.Call) *diag.Gap {
	from, remedy := facts.CopyOf(call), edit.GoOnlineRemedy
	if r.Online { // so the engine could not download it
		remedy = "pin that source to its content, or let the engine do it, with init -upgrade"
	}
	return notRead(fmt.Sprintf("%s was read from %s, and may have changed since", call.Label(), from), remedy)
}

// notRead returns the gap for something that a clean init would read, and that was not read here.
func notRead(reason, hint string) *diag.Gap {
	return &diag.Gap{Kind: diag.NotRead, Reason: reason, Hint: hint}
}

// sharedLockGap returns a gap if a folder that a sparse checkout leaves out may use a root's lock
// file, and otherwise nil.
func sharedLockGap(g *gather.Gatherer, r *facts.Root) *diag.Gap {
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
			return notRead(fmt.Sprintf(reason, g.Workspace.Show(dir)), CheckOutRemedy)
		}
	}
	return nil
}
