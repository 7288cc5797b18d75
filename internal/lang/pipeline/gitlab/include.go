package gitlab

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// maxIncludes is GitLab's own limit for a pipeline.
const maxIncludes = 150

// loader merges a file with all that it includes. Its file names start at the top of the repository.
type loader struct {
	tree   *workspace.Tree
	top    string
	skip   string          // a file that is not read
	named  map[string]bool // the files that an include has named
	unread []string
}

func newLoader(t *workspace.Tree, top, skip string) *loader {
	return &loader{tree: t, top: top, skip: skip, named: map[string]bool{File: true}}
}

// load returns a file's configuration, laid over that of its includes.
func (l *loader) load(name string) *value {
	src, err := l.tree.Read(path.Join(l.top, name))
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		return l.unseen(fmt.Sprintf("%s (%v)", name, err))
	}
	own, err := parse(src)
	if err != nil {
		return l.unseen(fmt.Sprintf("%s (%v)", name, err))
	}
	merged := emptyMapping()
	for _, entry := range (&resolver{root: own}).flatten(own.get("include")) {
		merged = merge(merged, l.include(entry), mergeDepth)
	}
	delete(merged.fields, "include") // so that the key stays this file's own
	return merge(merged, own, mergeDepth)
}

// include returns the configuration that one entry of include brings.
func (l *loader) include(entry *value) *value {
	local := entry
	if entry.is(mapping) {
		local = entry.get("local")
	}
	if !local.is(scalar) || strings.Contains(local.text, "://") || strings.Contains(local.text, "$") {
		return l.unseen(describeInclude(entry))
	}
	merged := emptyMapping()
	for _, name := range l.expand(strings.TrimPrefix(path.Clean("/"+local.text), "/")) {
		repeated := l.named[name]
		l.named[name] = true
		switch {
		case name == l.skip || repeated && cmp.Or(entry.get("inputs"), entry.get("with")) == nil:
		case repeated || len(l.named) > maxIncludes:
			merged = merge(merged, l.unseen(name+" (included too often)"), mergeDepth)
		case entry.get("rules") != nil:
			merged = merge(merged, l.unseen(name+" (included under rules)"), mergeDepth)
		default:
			merged = merge(merged, l.load(name), mergeDepth)
		}
	}
	return merged
}

// describeInclude names an entry that is not a file of the repository. It leaves out addresses, which may hold a token.
func describeInclude(entry *value) string {
	for _, key := range []string{"project", "template", "component"} {
		if entry.get(key).is(scalar) {
			return "the " + key + " " + entry.get(key).text
		}
	}
	if entry.get("remote").is(scalar) || entry.is(scalar) && strings.Contains(entry.text, "://") {
		return "a remote include"
	}
	return "an include whose name is computed"
}

// unseen notes a part that cannot be read, and returns a configuration that may have any stages, workflow and jobs.
func (l *loader) unseen(what string) *value {
	l.unread = append(l.unread, what)
	workflow := &value{kind: mapping, fields: map[string]*value{"rules": unknown}}
	return &value{kind: mapping, fields: map[string]*value{"stages": unknown, "workflow": workflow, "": unknown}}
}

var wildcards = strings.NewReplacer(`\*\*`, `.*`, `\*`, `[^/]*`)

// expand returns the files that a local include names. In GitLab, ** matches any text, and * any without a slash.
func (l *loader) expand(pattern string) (names []string) {
	fixed, _, isPattern := strings.Cut(pattern, "*")
	if !isPattern {
		return []string{pattern}
	}
	matcher, err := regexp.Compile("^" + wildcards.Replace(regexp.QuoteMeta(pattern)) + "$")
	if err != nil {
		return []string{pattern} // reading it then fails, and is reported
	}
	if l.skip != "" && matcher.MatchString(l.skip) { // it may not exist yet
		names = append(names, l.skip)
	}
	for dirs := []string{path.Join(l.top, path.Dir(fixed))}; len(dirs) > 0; dirs = dirs[1:] {
		listing, _ := l.tree.List(dirs[0]) // a folder that is not there has no matches
		for _, entry := range listing {
			name := workspace.Rel(l.top, entry.Path)
			switch {
			case entry.Type.IsDir() && entry.Name != filename.GitDir:
				dirs = append(dirs, entry.Path)
			case matcher.MatchString(name):
				names = append(names, name)
			}
		}
	}
	return names
}
