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

// lostModules returns the called folders that were committed although git ignores them, and that the change deletes.
// No pipeline has had to fetch those.
func lostModules(s *sides, r *facts.Root) (lost []facts.Loss) {
	for _, gap := range r.Graph.Gaps {
		if gap.Ignored != "" && s.then.Finder.IgnoresFolder(gap.Ignored) && s.then.Workspace.IsDir(gap.Ignored) {
			const hint = "restore the folder, or correct the source"
			gone := diag.Diagnostic{Pos: gap.Pos, Message: gap.Reason + " any more", Hint: hint}
			lost = append(lost, facts.Loss{Diagnostic: gone})
		}
	}
	return lost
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
		hadValue := func(call *modules.Call) bool { return isAtGap(call) && wasComputed(r.Before, call) }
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

// wasComputed reports whether the same call was worked out from variables in the commit.
func wasComputed(before *facts.Root, call *modules.Call) bool {
	isSameAndComputed := func(was *modules.Call) bool { return was.Name == call.Name && was.Source.Computed() }
	return slices.ContainsFunc(before.Graph.Modules, func(m *modules.Module) bool {
		return m.Path() == call.Caller.Path() && slices.ContainsFunc(m.Calls, isSameAndComputed)
	})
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
