package baseline

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// lostInputs returns what a root could read or evaluate in the commit, and now cannot.
func lostInputs(s *sides, r *facts.Root) []facts.Loss {
	lost := lostVarFiles(s, r)
	if lost == nil { // otherwise the values have gone with the file
		lost = lostValues(r)
	}
	lost = append(lost, lostModules(s, r)...)
	if r.Kind == facts.TerragruntUnit {
		lost = append(lost, lostUnitFiles(s, r)...)
	}
	return lost
}

// isDeleted reports whether the commit has a file that is now missing. It does not count a file that the change also
// adds to .gitignore, since that says that the pipeline writes it.
func isDeleted(s *sides, name string) bool {
	if _, err := s.then.Workspace.Real(name); err != nil {
		return false
	}
	ignoredBefore := s.repoThen().Patterns.Covers(name)
	return ignoredBefore || !s.repoNow().Patterns.Covers(name)
}

// lostVarFiles returns the files in a root's var_files setting that are missing because of the change. Either the file
// was deleted, or the setting or the root's folder changed and the file did not follow.
func lostVarFiles(s *sides, r *facts.Root) (lost []facts.Loss) {
	if r.Before == nil {
		return nil
	}
	had := s.then.Finder.Pipelines.For(r.Before.Dir).VarFiles
	for i, file := range s.now.Finder.Pipelines.For(r.Dir).VarFiles {
		name := workspace.Join(r.Dir, file.Name)
		isRenamed := i < len(had) && had[i].Target != "" && (had[i].Name != file.Name || r.Before.Dir != r.Dir) &&
			!s.repoNow().Patterns.Covers(name)
		if file.Target != "" || !isDeleted(s, name) && !isRenamed {
			continue
		}
		pos := diag.Start(name)
		if s.gate.Head.File != "" {
			pos = s.gate.Head.PlaceOf("var_files")
		}
		gone := diag.Diagnostic{Pos: pos, Message: "the variables file " + file.Name + " is gone"}
		lost = append(lost, facts.Loss{Diagnostic: gone})
	}
	return lost
}

// lostModules returns the modules that the commit had, and that the change leaves in a missing folder which git has
// ignored all along. No pipeline has had to fetch those. A new pattern would say that one now does.
func lostModules(s *sides, r *facts.Root) (lost []facts.Loss) {
	for _, gap := range r.Graph.Gaps {
		if gap.Ignored == "" || !s.then.Finder.IgnoresFolder(gap.Ignored) {
			continue
		}
		if s.then.Workspace.IsDir(gap.Ignored) || wasCommitted(r, gap) && !callsFetchedFolder(s) {
			const hint = "restore the folder, or correct the source"
			gone := diag.Diagnostic{Pos: gap.Pos, Message: gap.Reason + " any more", Hint: hint}
			lost = append(lost, facts.Loss{Diagnostic: gone})
		}
	}
	return lost
}

// wasCommitted reports whether the call at a gap led to a local folder in the commit.
func wasCommitted(r *facts.Root, gap modules.Gap) bool {
	return slices.ContainsFunc(gap.Module.Calls, func(call *modules.Call) bool {
		was := sameCall(r.Before, call)
		return call.Pos == gap.Pos && was != nil && was.Target != nil && was.Target.Package == nil
	})
}

// callsFetchedFolder reports whether any code of the commit calls a folder that git ignores.
func callsFetchedFolder(s *sides) bool {
	return slices.ContainsFunc(s.repoThen().CodeDirs(), func(dir string) bool {
		f := s.then.Finder.Folder(dir)
		return slices.ContainsFunc(slices.Concat(f.Calls, f.Missing), s.then.Finder.IgnoresFolder)
	})
}

// lostValues returns the computed sources that had a value in the commit, and now depend on a variable that has none.
func lostValues(r *facts.Root) (lost []facts.Loss) {
	if r.Before == nil {
		return nil
	}
	for _, gap := range r.Graph.Gaps {
		if !gap.NoValue {
			continue
		}
		isAtGap := func(call *modules.Call) bool {
			return call.Pos.Filename == gap.Pos.Filename && !call.Source.IsKnown()
		}
		hadValue := func(call *modules.Call) bool {
			was := sameCall(r.Before, call)
			return isAtGap(call) && was != nil && was.Source.Computed()
		}
		if slices.ContainsFunc(gap.Module.Calls, hadValue) {
			at := gap.Pos
			if own := gap.Module.OwnCall(); own != nil {
				at = own.Pos
			}
			gone := diag.Diagnostic{Pos: at, Message: gap.Reason + " any more", Hint: gap.Hint}
			lost = append(lost, facts.Loss{Diagnostic: gone})
		}
	}
	return lost
}

// sameCall returns the call that a root has at the same address as another, or nil. The root may be nil.
func sameCall(r *facts.Root, call *modules.Call) *modules.Call {
	if r == nil {
		return nil
	}
	for _, m := range r.Graph.Modules {
		i := slices.IndexFunc(m.Calls, func(other *modules.Call) bool { return other.Name == call.Name })
		if i >= 0 && m.Path() == call.Caller.Path() {
			return m.Calls[i]
		}
	}
	return nil
}

// lostUnitFiles returns the files that a unit reads, and that are missing because of the change.
func lostUnitFiles(s *sides, r *facts.Root) (lost []facts.Loss) {
	now := s.now.Finder.Unit(r.Dir)
	var then *terragrunt.Unit
	if r.Before != nil {
		then = s.then.Finder.Unit(r.Before.Dir)
	}
	for _, missing := range now.Missing {
		loss := facts.Loss{
			Diagnostic: diag.Diagnostic{Pos: missing.Pos, Message: missing.Message, Hint: terragrunt.RestoreHint},
		}
		switch {
		case slices.ContainsFunc(missing.Names, func(name string) bool { return isDeleted(s, name) }):
			// The change deletes the file itself.
		case missing.Expected || failedAlike(then, missing):
			continue
		case missing.Optional:
			isOptional := func(was terragrunt.MissingFile) bool { return was.Optional }
			loss.Hint = optionalFileHint
			loss.NeverHad = then == nil || slices.ContainsFunc(then.Missing, isOptional)
		default: // a path that was edited, or a unit that was moved, no longer leads to the file that it did
			loss.NeverHad = then == nil || !stopsReadingData(then, now)
		}
		lost = append(lost, loss)
	}
	return lost
}

const optionalFileHint = "restore that value, or give it a default; " +
	"if only a file that git ignores has it now, ignore this finding"

// failedAlike reports whether the commit's unit, which may be nil, had the same expression fail on a missing file. Only
// the message has that expression as it is written. The names and the position change when the unit moves.
func failedAlike(then *terragrunt.Unit, missing terragrunt.MissingFile) bool {
	isAlike := func(was terragrunt.MissingFile) bool { return was.Message == missing.Message }
	return then != nil && slices.ContainsFunc(then.Missing, isAlike)
}

// stopsReadingData reports whether a unit has stopped reading some data file.
func stopsReadingData(then, now *terragrunt.Unit) bool {
	reads := now.AllReads()
	return slices.ContainsFunc(then.AllReads(), func(file string) bool {
		return filename.IsData(file) && !slices.Contains(reads, file)
	})
}
