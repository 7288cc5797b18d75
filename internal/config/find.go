package config

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Load reads the config file of a run: the one at the path given, or if that is empty, the nearest one from start
// upwards. With no file, it returns an empty Config. rules are the names that the file may use.
func Load(ws *workspace.Workspace, given, start string, rules []string) (*Config, error) {
	name, err := find(ws, given, start)
	if name == "" {
		return new(Config), err
	}
	shown := cmp.Or(given, ws.Show(name))
	src, err := ws.Read(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w%s", shown, err, ws.SpellingNote(name, shown))
	}
	c, err := Parse(shown, name, src, rules)
	if err == nil {
		err = c.findStandIns(ws.Tree, ws.Top(start))
	}
	if err != nil && mayLinkToPrivateFile(ws, name) {
		const withheld = "it is a link to a file that is no valid config file, and whose text is not shown"
		return nil, fmt.Errorf("%s: %s", shown, withheld)
	}
	if err != nil {
		return nil, err
	}
	c.File = name
	return c, nil
}

// find returns the name in the workspace of the config file that [Load] reads, or "" if there is none.
func find(ws *workspace.Workspace, given, start string) (string, error) {
	if given == "" {
		return Nearest(ws, start), nil
	}
	dir, err := ws.Resolve(filepath.Dir(given)) // a config file that is a link applies where the link is
	if err != nil {
		return "", err
	}
	return path.Join(dir, path.Base(ws.Given(given))), nil
}

// Nearest returns the name of the first config file from start up to the top of its repository, or "".
func Nearest(ws *workspace.Workspace, start string) string {
	for dir := range workspace.Upward(start, ws.Top(start)) {
		if ws.Has(dir, Name) {
			return path.Join(dir, Name)
		}
	}
	return ""
}

// mayLinkToPrivateFile reports whether a config file is a link to anything but another config file of the repository. A
// pull request can put a link to any file there, so errors must not quote it.
func mayLinkToPrivateFile(ws *workspace.Workspace, name string) bool {
	target, _ := ws.Real(name)
	return target != name && (path.Base(target) != Name || !workspace.Within(ws.Top(path.Dir(name)), target))
}
