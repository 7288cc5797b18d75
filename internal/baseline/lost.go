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

// lostInputs returns what a root could read or evaluate at the base, and now cannot.
func lostInputs(s *sides, r *facts.Root) []facts.Loss {
	lost := lostVarFiles(s, r)
	if lost == nil { // otherwise the values have gone with the file
		lost = lostValues(r)
	}
	if r.Kind == facts.TerragruntUnit {
		lost = append(lost, lostByUnit(s, r)...)
	}
	return lost
}

// isDeleted reports whether the base has a file that is now missing, and the change does not hand it over to the
// pipeline. It does that by having git ignore the file.
func isDeleted(s *sides, name string) bool {
	if _, err := s.then.Workspace.Real(name); err != nil {
		return false
	}
	ignoredBefore := s.repoThen().Patterns.Covers(name)
	return ignoredBefore || !s.repoNow().Patterns.Covers(name)
}

// lostVarFiles returns a root's variables files that the change deletes, or renames in the settings alone.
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
		if s.gate.Now.File != "" {
			pos = s.gate.Now.PlaceOf("var_files")
		}
		gone := diag.Diagnostic{Pos: pos, Message: "the variables file " + file.Name + " is gone"}
		lost = append(lost, facts.Loss{Diagnostic: gone})
	}
	return lost
}

// lostValues returns the computed sources that had a value at the base, and now depend on a variable that has none.
func lostValues(r *facts.Root) (lost []facts.Loss) {
	for _, gap := range r.Graph.Gaps {
		if !gap.NoValue || r.Before == nil {
			continue
		}
		isAtGap := func(call *modules.Call) bool {
			return call.Pos.Filename == gap.Pos.Filename && call.Source.Kind == ""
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

// wasComputed reports whether the same call was worked out from variables at the base.
func wasComputed(before *facts.Root, call *modules.Call) bool {
	return slices.ContainsFunc(before.Graph.Modules, func(m *modules.Module) bool {
		return m.Path() == call.Caller.Path() &&
			slices.ContainsFunc(m.Calls, func(was *modules.Call) bool {
				return was.Name == call.Name && was.Source.Computed()
			})
	})
}

// lostByUnit returns the files that a unit reads, and that are missing because of the change.
func lostByUnit(s *sides, r *facts.Root) (lost []facts.Loss) {
	now := s.now.Finder.Unit(r.Dir)
	var then *terragrunt.Unit
	if r.Before != nil {
		then = s.then.Finder.Unit(r.Before.Dir)
	}
	for _, missing := range now.Missing {
		isAlike := func(was terragrunt.MissingFile) bool { return was.Message == missing.Message }
		loss := facts.Loss{
			Diagnostic: diag.Diagnostic{Pos: missing.Pos, Message: missing.Message, Hint: terragrunt.RestoreHint},
		}
		switch {
		case slices.ContainsFunc(missing.Names, func(name string) bool { return isDeleted(s, name) }):
		case missing.Expected || then != nil && slices.ContainsFunc(then.Missing, isAlike):
			continue
		case missing.Optional:
			loss.Hint = "restore that value, or give it a default; if only a file that git ignores has it now, " +
				"ignore this finding"
			loss.NeverHad = then == nil ||
				slices.ContainsFunc(then.Missing, func(was terragrunt.MissingFile) bool { return was.Optional })
		default: // a path that was edited, or a unit that was moved, no longer leads to the file that it did
			loss.NeverHad = then == nil || !dropsData(then, now)
		}
		lost = append(lost, loss)
	}
	return lost
}

// dropsData reports whether a unit has stopped reading some data file.
func dropsData(then, now *terragrunt.Unit) bool {
	reads := now.AllReads()
	return slices.ContainsFunc(then.AllReads(), func(file string) bool {
		return filename.IsData(file) && !slices.Contains(reads, file)
	})
}
