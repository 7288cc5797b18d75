package selections

import (
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// VersionFile is what a version manager's file asks of an engine.
type VersionFile struct {
	Pos      token.Position
	Value    string // as written
	Request  Request
	Allows   string         // for Exact and Range: a version, or a constraint as in required_version
	Problem  string         // for Unreadable
	End      token.Position // just after the line at Pos; zero if the whole file cannot be used
	ValuePos token.Position // where Value starts, or its opening quote; zero if the whole file cannot be used
}

// Request is the kind of value in a version file.
type Request int

// The requests.
const (
	Exact         Request = iota
	Range                 // a constraint, or a prefix such as mise's 1.5
	Latest                // whatever required_version says
	LatestAllowed         // by required_version in the one folder where the engine runs
	MinRequired           // likewise
	Other                 // a pattern, or the system's own binary
	Custom                // a path, a ref or a template: a shim would run what the repository supplies
	Unreadable
)

// reader finds the engine's entry in one kind of file. It returns nil if there is none.
type reader func(name string, src []byte, engine lockfile.Engine) *VersionFile

// ReadVersionFile returns the version file in dir itself that applies to an engine, or nil.
func ReadVersionFile(fsys fs.FS, dir string, engine lockfile.Engine) *VersionFile {
	t := workspace.New(fsys)
	own := filename.TerraformVersion
	if engine == lockfile.OpenTofu {
		own = filename.TofuVersion
	}
	for _, name := range slices.Concat([]string{own}, filename.MiseFiles, []string{filename.ToolVersions}) {
		if first, _, _ := strings.Cut(name, "/"); !t.Has(dir, first) {
			continue
		}
		read := readMise
		switch name {
		case own:
			read = readTenvFile
		case filename.ToolVersions:
			read = readToolVersions
		}
		if file := load(t, path.Join(dir, name), engine, read); file != nil {
			return file
		}
	}
	return nil
}

// toolName returns the name that mise and asdf have for an engine.
func toolName(engine lockfile.Engine) string { return strings.ToLower(engine.Title()) }

// load reads one version file. It returns nil if there is no such file, or it has no entry for the engine.
func load(t *workspace.Tree, name string, engine lockfile.Engine, read reader) *VersionFile {
	src, err := t.Read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err != nil && !t.IsDir(path.Dir(name)):
		return nil
	case err != nil:
		return unreadable(err.Error()).at(diag.Start(name))
	}
	for _, invalid := range []*diag.Diagnostic{syntax.Encoding(name, src), syntax.MergeConflict(name, src)} {
		if invalid != nil {
			return unreadable(invalid.Message).at(invalid.Pos)
		}
	}
	return read(name, syntax.Normalize(src), engine)
}

// at sets the position of the file's entry, and returns f.
func (f *VersionFile) at(where diag.Span) *VersionFile {
	f.Pos, f.End = where.Begin(), where.End()
	return f
}

func unreadable(reason string) *VersionFile {
	return &VersionFile{Request: Unreadable, Problem: reason}
}

// findInLines calls find with each line, less its comment, until it returns something.
func findInLines(name string, src []byte, find func(line string) *VersionFile) *VersionFile {
	for i, line := range strings.Split(string(src), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if strings.TrimSpace(line) == "" {
			continue
		}
		if file := find(strings.TrimSpace(line)); file != nil {
			before, _, _ := strings.Cut(line, file.Value)
			file.ValuePos = token.Position{Filename: name, Line: i + 1, Column: 1 + utf8.RuneCountInString(before)}
			return file.at(diag.WholeLine(name, i+1, strings.TrimRightFunc(line, unicode.IsSpace)))
		}
	}
	return nil
}

// readTenvFile is the [reader] of .terraform-version and .opentofu-version, where 1.5 means 1.5.0.
func readTenvFile(name string, src []byte, _ lockfile.Engine) *VersionFile {
	return findInLines(name, src, func(value string) *VersionFile {
		if v, err := constraint.ParseVersion(value); err == nil {
			return &VersionFile{Value: value, Request: Exact, Allows: v.String()}
		}
		return parseStrategy(value)
	})
}

// readToolVersions is the [reader] of asdf's .tool-versions.
func readToolVersions(name string, src []byte, engine lockfile.Engine) *VersionFile {
	return findInLines(name, src, func(line string) *VersionFile {
		if words := strings.Fields(line); len(words) > 1 && words[0] == toolName(engine) {
			return parseMiseValue(words[1]) // any later ones are fallbacks
		}
		return nil
	})
}

var versionPrefix = lazyregexp.New(`^(?:prefix:|latest:)?v?(\d+(?:\.\d+)?)$`)

// parseMiseValue reads a value of mise or asdf, where 1.5 means any 1.5.x.
func parseMiseValue(value string) *VersionFile {
	if match := versionPrefix.FindStringSubmatch(value); match != nil {
		return &VersionFile{Value: value, Request: Range, Allows: "~> " + match[1] + ".0"}
	}
	if v, err := constraint.ParseVersion(value); err == nil {
		return &VersionFile{Value: value, Request: Exact, Allows: v.String()}
	}
	return parseStrategy(value)
}

var strategies = []struct {
	pattern *lazyregexp.Regexp
	request Request
}{
	{lazyregexp.New(`^(path|ref):|\{[{%]`), Custom},
	{lazyregexp.New(`^latest(-stable|-pre)?$`), Latest},
	{lazyregexp.New(`^latest-allowed$`), LatestAllowed},
	{lazyregexp.New(`^min-required$`), MinRequired},
	{lazyregexp.New(`^(latest|min|prefix|sub-[\d.]+):|^system$`), Other},
}

// parseStrategy reads a value that is not a version: a version manager's own word, such as latest, or a constraint.
func parseStrategy(value string) *VersionFile {
	for _, s := range strategies {
		if s.pattern.MatchString(value) {
			return &VersionFile{Value: value, Request: s.request}
		}
	}
	if constraint.CheckSyntax(value) != nil {
		return unreadable(fmt.Sprintf("%q is not a version, a constraint, or a word such as latest-allowed", value))
	}
	if _, err := constraint.Parse(constraint.Engine, value); err != nil {
		return &VersionFile{Value: value, Request: Other} // it names a pre-release, which a manager may
	}
	return &VersionFile{Value: value, Request: Range, Allows: value}
}
