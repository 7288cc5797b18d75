package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// standIn is one entry of a generated key: a committed file that is read in place of one which the pipeline writes.
type standIn struct {
	of         pipeline.StandIns // the setting that it belongs to
	name, file string
	pos        diag.Span
}

func readEnv(attr *hcl.Attribute) (pipeline.Env, error) {
	written, err := readMap(attr, `{ ENVIRONMENT = "production" }`)
	env := pipeline.Env{}
	for _, name := range slices.Sorted(maps.Keys(written)) {
		if err := pipeline.CheckEnvName(name); err != nil {
			return nil, err
		}
		env[name] = pipeline.EnvValue{Text: written[name], Set: true}
	}
	return env, err
}

// readStandIns reads a generated key. It follows no links, which [Config.findStandIns] does later.
func (c *Config) readStandIns(attr *hcl.Attribute) (pipeline.StandIns, error) {
	written, err := readMap(attr, `{ "providers.tf" = "ci/providers.tf" }`)
	standIns := pipeline.StandIns{}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		name := path.Clean(key)
		switch {
		case !fs.ValidPath(name) || name == "." || strings.Contains(name, `\`):
			return nil, fmt.Errorf("%q is not the name of a file inside a root, such as providers.tf", key)
		case path.Base(name) == filename.Lock:
			return nil, errors.New(
				"a lock file takes no stand-in, since fix writes to it: commit a link to the shared lock in each root")
		}
		standIns[name] = workspace.Join(c.dir, written[key])
		c.standIns = append(c.standIns, standIn{standIns, name, written[key], diag.SpanOf(attr.Range)})
	}
	return standIns, err
}

// findStandIns follows the links to each stand-in, and refuses one that is not a file of the repository at top.
func (c *Config) findStandIns(t *workspace.Tree, top string) error {
	for _, s := range c.standIns {
		target, err := Inside(t, top, workspace.Join(c.dir, s.file))
		if err == nil && t.IsDir(target) {
			err = errors.New("it is a folder")
		}
		if err != nil {
			note := SpellingNote(t, top, workspace.Join(c.dir, s.file), s.file)
			return errorAt(s.pos, fmt.Errorf("%q cannot stand in for %s: %w%s", s.file, s.name, err, note))
		}
		s.of[s.name] = target
	}
	return nil
}

// StandIns returns the files that stand in for others, in any root.
func (c *Config) StandIns() (files []string) {
	for _, s := range c.standIns {
		files = append(files, s.of[s.name])
	}
	return files
}

// ErrOutside is the error for a file that a setting may not name.
var ErrOutside = errors.New("it lies outside the repository")

// Inside follows the links to a file that a setting names, and fails with [ErrOutside] unless it is a part of the
// repository at top. Git's own folder is no part of it, since CI keeps its token there.
func Inside(t *workspace.Tree, top, name string) (string, error) {
	outside := func(name string) bool { return !workspace.Within(top, name) || workspace.InGitDir(top, name) }
	if outside(name) {
		// Without a look at the disk, so that the error does not tell whether there is such a file.
		return "", ErrOutside
	}
	target, err := t.Real(name)
	if err == nil && outside(target) {
		return "", fmt.Errorf("%w, by way of a link", ErrOutside)
	}
	return target, err
}

// SpellingNote is [workspace.Tree.SpellingNote] for a file that a setting names. It tells nothing of one that is not
// [Inside] the repository.
func SpellingNote(t *workspace.Tree, top, name, written string) string {
	if _, err := Inside(t, top, name); !errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return t.SpellingNote(name, written)
}

// CheckVarFiles refuses an empty name, which most likely comes from a variable that is not set.
func CheckVarFiles(names []string) error {
	if slices.Contains(names, "") {
		return errors.New("the name of a variables file is empty")
	}
	return nil
}

func readVarFiles(attr *hcl.Attribute) ([]string, error) {
	names, err := readList(attr)
	if err != nil {
		return nil, err
	}
	return append([]string{}, names...), CheckVarFiles(names) // an empty list is not nil, so it takes back a weaker one
}
