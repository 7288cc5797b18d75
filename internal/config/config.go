// Package config reads .lockaudit.hcl, and the comments that ignore a finding.
//
// The file may come from an untrusted pull request, so nothing in it names a program, a file to write, or a file
// outside the repository.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/plumbing/globindex"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/policy"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// Name is the name of the config file.
const Name = filename.Settings

// Config is the content of a config file. Its zero value stands for no file.
type Config struct {
	File       string                     // its name in the workspace, if [Load] has found it
	Severities map[string]report.Severity // by rule
	Ignores    []Ignore
	Policy     policy.Policy

	dir      string
	defaults Settings
	exclude  patterns
	roots    []rootBlock
	rootsFor globindex.Index[int] // the places in roots
	standIns []standIn
	places   map[string]diag.Span
}

// Settings is what may differ from root to root. A zero field is not set.
type Settings struct {
	Engine        lockfile.Engine
	EngineVersion constraint.Version
	Platforms     []platform.Platform
	Role          pipeline.Role
	pipeline.Inputs

	versionAt   diag.Span // where the config file has EngineVersion
	versionText string    // and how it is written there
}

// Or fills the fields that are not set from weaker.
func (s Settings) Or(weaker Settings) Settings {
	if s.Engine != "" && weaker.Engine != "" && s.Engine != weaker.Engine {
		weaker.EngineVersion = constraint.Version{} // that version is about the other engine
	}
	s.Engine = cmp.Or(s.Engine, weaker.Engine)
	s.EngineVersion = cmp.Or(s.EngineVersion, weaker.EngineVersion)
	if s.Platforms == nil {
		s.Platforms = weaker.Platforms
	}
	s.Role = cmp.Or(s.Role, weaker.Role)
	s.Inputs = s.Inputs.Or(weaker.Inputs)
	return s
}

// LockModes are the values of the key lockfile.
var LockModes = []lockfile.Mode{lockfile.ReadOnly, lockfile.Writable}

// ParseEngine reads the name of an engine.
func ParseEngine(name string) (lockfile.Engine, error) {
	if name == "opentofu" {
		return "", text.Misspelt("engine", name, lockfile.OpenTofu)
	}
	return text.Choose("engine", name, []lockfile.Engine{lockfile.Terraform, lockfile.OpenTofu})
}

// ParseEngineVersion reads the version of an engine. It refuses 0.0.0, which in [Settings] means that none is set.
func ParseEngineVersion(written string) (constraint.Version, error) {
	v, err := constraint.ParseVersion(written)
	if err == nil && v == (constraint.Version{}) {
		err = errors.New("no engine has the version 0.0.0")
	}
	return v, err
}

type rootBlock struct {
	pattern  glob
	settings Settings
	pos      diag.Span
}

// For returns the settings of the root in dir. A later root block wins over an earlier one.
func (c *Config) For(dir string) Settings {
	settings := c.defaults
	for _, i := range c.blocksFor(dir) {
		settings = c.roots[i].settings.Or(settings)
	}
	return settings
}

// blocksFor returns the places of the root blocks that match a folder, in order.
func (c *Config) blocksFor(dir string) []int {
	return slices.DeleteFunc(c.rootsFor.Candidates(dir), func(i int) bool {
		return !c.roots[i].pattern.matches(c.dir, dir)
	})
}

// Unmatched returns a warning for each root block that matches none of the folders.
func (c *Config) Unmatched(dirs []string) (warnings []string) {
	matched := make([]bool, len(c.roots))
	for _, dir := range dirs {
		for _, i := range c.blocksFor(dir) {
			matched[i] = true
		}
	}
	matchesSome := func(g glob) bool {
		return slices.ContainsFunc(dirs, func(dir string) bool { return g.matches(c.dir, dir) })
	}
	for i, root := range c.roots {
		if matched[i] {
			continue
		}
		warning := fmt.Sprintf("%s:%d: root %q matches nothing that is audited",
			root.pos.Filename, root.pos.Line, root.pattern)
		if deeper := glob(path.Join(string(root.pattern), "**")); matchesSome(deeper) {
			warning += fmt.Sprintf(": did you mean %q?", deeper)
		} else if near := root.pattern.matchInAnyCase(c.dir, dirs); near != "" {
			warning += ": its letter case differs from that of " + near
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// Excludes reports whether dir, or a folder above it, is excluded.
func (c *Config) Excludes(dir string) bool { return c.exclude.cover(dir) }

// PlaceOf returns where the file has a top-level key, or else its start.
func (c *Config) PlaceOf(key string) diag.Span { return cmp.Or(c.places[key], diag.Start(c.File)) }
