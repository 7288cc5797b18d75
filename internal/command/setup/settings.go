package setup

import (
	"fmt"
	"path"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/report"
)

// settings is the content of a new config file.
type settings struct {
	platforms platforms
	engines   engines
	open      []report.Gap
}

const mostQuestions = 5

// openQuestions returns a gap for each setting that only the user can supply.
func openQuestions(roots []*facts.Root) (questions []report.Gap) {
	var gaps []report.Gap
	for _, r := range roots {
		gaps = append(gaps, r.GapsNeedingInputs()...)
	}
	for _, alike := range screen.GroupBy(gaps, func(g report.Gap) string { return g.Remedy }) {
		questions = append(questions, alike[0])
	}
	return questions[:min(len(questions), mostQuestions)]
}

func (s settings) file() string {
	var f draft
	f.comment("Settings for lockaudit. Commit this file, so that laptops and CI get the same verdicts.")
	f.blank()
	f.comment("Every lock file must have hashes for these platforms (" + s.platforms.origin + ").")
	f.comment(s.platforms.doubt)
	var names []string
	for _, on := range s.platforms.list {
		names = append(names, quote(string(on)))
	}
	f.linef("platforms = [%s]", strings.Join(names, ", "))
	f.blank()
	s.engines.write(&f)
	for _, gap := range s.open {
		f.blank()
		f.comment("To do: " + gap.Reason + ", at " + gap.Location.String() + ".")
		f.comment("To have that checked, " + strings.Replace(gap.Remedy, " in "+config.Name, " here", 1) + ".")
	}
	return string(hclwrite.Format([]byte(f.String())))
}

func (e engines) write(f *draft) {
	switch usual := e.usual; {
	case usual.managed:
		f.comment(fmt.Sprintf("The version is read from version files, such as %s in %s.", usual.version, usual.origin))
	case usual.origin == fromPath:
		f.comment("The version is from " + fromPath + ". Change it if CI uses another.")
	case usual.known():
		f.comment("The version is from " + usual.origin + ". Keep it the same as CI's.")
	case usual.unfit != "":
		f.comment("There is no engine_version, since " + usual.unfit + ".")
	default:
		f.comment(`Nothing shows which version CI uses. Name it, as in engine_version = "1.11.4", to have ` +
			`required_version checked.`)
	}
	e.usual.written().write(f)
	for _, b := range e.blocks {
		pattern := globEscapes.Replace(b.dir)
		if b.below {
			pattern = path.Join(pattern, "**")
		}
		f.blank()
		if b.version != (constraint.Version{}) {
			f.comment("The version is from " + b.origin + ".")
		}
		f.linef("root %s {", quote(pattern))
		b.write(f)
		f.linef("}")
	}
}

var globEscapes = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "]", `\]`, "{", `\{`, "}", `\}`)

func (s setting) write(f *draft) {
	if s.engine != "" {
		f.linef("engine = %s", quote(string(s.engine)))
	}
	if s.version != (constraint.Version{}) {
		f.linef("engine_version = %s", quote(s.version.String()))
	}
}

// remarks says in a few lines what the file holds.
func (s settings) remarks() []string {
	remarks := []string{s.platforms.remark()}
	if s.platforms.doubt != "" {
		remarks = append(remarks, s.platforms.doubt)
	}
	switch usual := s.engines.usual; {
	case usual.origin == fromPath:
		remarks = append(remarks, fmt.Sprintf("engine: %s %s (from %s: change it if CI uses another)",
			usual.engine.Title(), usual.version, fromPath))
	case usual.known():
		remarks = append(remarks,
			fmt.Sprintf("engine: %s %s (from %s)", usual.engine.Title(), usual.version, usual.origin))
	case usual.unfit != "":
		remarks = append(remarks, "engine: "+usual.engine.Title()+" (with no version, since "+usual.unfit+")")
	default:
		remarks = append(remarks, "engine: "+usual.engine.Title()+" (nothing shows its version: add engine_version)")
	}
	if n := len(s.engines.blocks); n > 0 {
		remarks = append(remarks, text.Count(n, "root block")+", for roots with another engine or version")
	}
	for _, gap := range s.open {
		remarks = append(remarks, "to do: "+gap.Reason+". The file says what to add")
	}
	return remarks
}

// draft is HCL in the making. Text from the repository enters it only through [draft.comment] and [quote].
type draft struct{ strings.Builder }

func (d *draft) linef(format string, args ...any) { fmt.Fprintf(&d.Builder, format+"\n", args...) }

func (d *draft) blank() { d.linef("") }

func (d *draft) comment(words string) {
	if words != "" {
		d.linef("# %s", render.Line(words))
	}
}

func quote(s string) string { return string(hclwrite.TokensForValue(cty.StringVal(s)).Bytes()) }
