package terragrunt

import (
	"bytes"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Footprint returns the files and the whole folders that Terragrunt uses when it runs init in the unit, with those of
// the units that it depends on. It reports false if it may use others: if a program is run, which may read anything, or
// if a part of a unit or the name of a file is not known.
func (u *Unit) Footprint() (names []string, known bool) {
	units, seen := []*Unit{u}, map[string]bool{u.Dir: true}
	for i := 0; i < len(units); i++ {
		own, dependencies, known := units[i].ownFootprint()
		if !known {
			return nil, false
		}
		names = append(names, own...)
		for _, dir := range dependencies {
			if seen[dir] {
				continue
			}
			seen[dir] = true
			other := u.file.reader.Unit(dir)
			if other == nil {
				return nil, false
			}
			units = append(units, other)
		}
	}
	return text.Distinct(names), true
}

// ownFootprint is [Unit.Footprint] for one unit, and also returns the folders that its dependencies name.
func (u *Unit) ownFootprint() (names, dependencies []string, known bool) {
	if !u.outcome.isEmpty() {
		return nil, nil, false
	}
	evaluation := u.file.begin()
	c, err := u.file.open(evaluation)
	if err != nil {
		return nil, nil, false
	}
	c.EvaluateAll()
	dependencies, known = dependencyFolders(c, u.Dir)
	reads := slices.Concat(u.Reads, evaluation.Reads())
	runsProgram := hasHookAroundInit(c) || slices.ContainsFunc(reads, u.file.reader.mayRunCommand)
	if !known || runsProgram || evaluation.HasUnknownPath() {
		return nil, nil, false
	}
	names = slices.Concat([]string{u.Dir, u.Folder()}, reads, evaluation.Listed(), evaluation.Aliases())
	if u.Source != nil && u.Source.Top != "" {
		names = append(names, u.Source.Top, u.Source.Dir)
	}
	if dir := u.StackDir(); dir != "" {
		names = append(append(names, dir), u.stack.folders...)
	}
	return names, dependencies, true
}

// dependencyFolders returns where the dependencies of the unit in dir lead, whether or not their outputs are read.
func dependencyFolders(c *tgconfig.Config, dir string) (dirs []string, known bool) {
	var paths []tgconfig.Setting
	for _, b := range c.Blocks("dependency") {
		paths = append(paths, b.Setting("config_path"))
	}
	for _, b := range c.Blocks("dependencies") {
		if b.Setting("paths").Reason() != nil {
			return nil, false
		}
		_, items := b.Setting("paths").Items()
		paths = append(paths, items...)
	}
	for _, setting := range paths {
		if written, isText := setting.Text(); isText {
			dirs = append(dirs, workspace.Join(dir, written))
		} else if setting.IsSet() {
			return nil, false
		}
	}
	return dirs, true
}

// commandsAroundInit are those whose hooks run when init does, in the unit or in one whose outputs it reads.
var commandsAroundInit = []string{"init", "init-from-module", "terragrunt-read-config", "output"}

// hasHookAroundInit reports whether a hook may run a program before init, after it, or when it fails.
func hasHookAroundInit(c *tgconfig.Config) bool {
	for _, terraform := range c.Blocks("terraform") {
		for _, hook := range terraform.Nested() {
			if strings.HasSuffix(hook.Kind, "_hook") && mayRunFor(hook, commandsAroundInit) && !isHarmlessHook(hook) {
				return true
			}
		}
	}
	return false
}

// mayRunCommand reports whether a file has a call of run_cmd, in whatever branch or template.
func (r *Reader) mayRunCommand(file string) bool {
	src, _ := r.tree.Read(file) // a folder runs nothing
	return bytes.Contains(src, []byte("run_cmd"))
}
