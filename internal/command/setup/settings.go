package setup

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/report"
)

// settings is the content of a new config file.
type settings struct {
	platforms platformChoice
	engines   engineSettings
	writable  writableLocks
	toDo      []report.Gap // what only the user can supply
}

const maxToDo = 5

// gapsToDo returns the first few gaps that a key in the config file would close, one for each remedy.
func gapsToDo(roots []*facts.Root) (toDo []report.Gap) {
	var gaps []report.Gap
	for _, r := range roots {
		gaps = append(gaps, r.GapsNeedingInputs()...)
	}
	for _, alike := range text.GroupBy(gaps, func(g report.Gap) string { return g.Remedy }) {
		toDo = append(toDo, alike[0])
	}
	return toDo[:min(len(toDo), maxToDo)]
}

// file returns the text of the config file, with comments that say where each value comes from.
func (s settings) file() string {
	var f hclWriter
	f.comment("Settings for lockaudit. Commit this file, so that laptops and CI get the same verdicts.")
	f.blank()
	f.comment("Every lock file must have hashes for these platforms (" + s.platforms.origin + ").")
	f.comment(s.platforms.warning)
	var names []string
	for _, on := range s.platforms.list {
		names = append(names, quote(string(on)))
	}
	f.linef("platforms = [%s]", strings.Join(names, ", "))
	f.blank()
	f.comment(s.engines.topLevel.comment())
	s.engines.topLevel.keys().write(&f)
	s.writable.write(&f)
	s.engines.writeBlocks(&f)
	for _, gap := range s.toDo {
		f.blank()
		f.comment("To do: " + gap.Reason + ", at " + gap.Location.String() + ".")
		// A remedy names the config file, and this comment is inside that file.
		f.comment("To have that checked, " + strings.Replace(gap.Remedy, " in "+config.Name, " here", 1) + ".")
	}
	return string(hclwrite.Format([]byte(f.String())))
}

// writeBlocks adds the root blocks for the engine.
func (e engineSettings) writeBlocks(f *hclWriter) {
	for _, b := range e.blocks {
		f.blank()
		if b.keys.hasVersion() {
			f.comment("The version is from " + b.origin + ".")
		}
		f.linef("root %s {", b.label())
		b.keys.write(f)
		f.linef("}")
	}
}

// write adds a line for each key that is set.
func (k engineKeys) write(f *hclWriter) {
	if k.engine != "" {
		f.linef("engine = %s", quote(string(k.engine)))
	}
	if k.hasVersion() {
		f.linef("engine_version = %s", quote(k.version.String()))
	}
}

// comment returns the sentences for the config file that say where the version comes from, or why there is none.
func (c engineChoice) comment() string {
	switch {
	case c.fromVersionFile:
		return fmt.Sprintf("The version is read from version files, such as %s in %s.", c.version, c.origin)
	case c.fromBinary:
		return "The version is from " + c.origin + ". Change it if CI uses another."
	case c.hasVersion():
		return "The version is from " + c.origin + ". Keep it the same as CI's."
	case c.conflict != "":
		return "There is no engine_version, since " + c.conflict + "."
	}
	return `Nothing shows which version CI uses. Name it, as in engine_version = "1.11.4", ` +
		"to have required_version checked."
}

// describe returns the engine and its version for the command's output, with where that version comes from.
func (c engineChoice) describe() string {
	title := c.engine.Title()
	switch {
	case c.fromBinary:
		return fmt.Sprintf("%s %s (from %s: change it if CI uses another)", title, c.version, c.origin)
	case c.hasVersion():
		return fmt.Sprintf("%s %s (from %s)", title, c.version, c.origin)
	case c.conflict != "":
		return title + " (with no version, since " + c.conflict + ")"
	}
	return title + " (nothing shows its version: add engine_version)"
}

// remarks sums up the config file in a few lines, for the command's output.
func (s settings) remarks() []string {
	remarks := []string{"platforms: " + text.Join(s.platforms.list) + " (" + s.platforms.origin + ")"}
	if s.platforms.warning != "" {
		remarks = append(remarks, s.platforms.warning)
	}
	remarks = append(remarks, "engine: "+s.engines.topLevel.describe())
	if n := len(s.engines.blocks); n > 0 {
		remarks = append(remarks, text.Count(n, "root block")+", for roots with another engine or version")
	}
	if s.writable.reason != "" {
		remarks = append(remarks, s.writable.describe())
	}
	for _, gap := range s.toDo {
		remarks = append(remarks, "to do: "+gap.Reason+". The file says what to add")
	}
	return remarks
}

// hclWriter collects lines of HCL. Text from the repository may enter it only through [hclWriter.comment] and [quote],
// which escape it.
type hclWriter struct{ strings.Builder }

func (w *hclWriter) linef(format string, args ...any) { fmt.Fprintf(&w.Builder, format+"\n", args...) }

// blank adds an empty line.
func (w *hclWriter) blank() { w.linef("") }

// comment adds a comment of one line, or nothing if words is empty.
func (w *hclWriter) comment(words string) {
	if words != "" {
		w.linef("# %s", render.Line(words))
	}
}

// quote returns s as an HCL string, in which nothing is taken for a template.
func quote(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }
