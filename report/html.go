package report

import (
	_ "embed"
	"html/template"
	"io"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

var (
	//go:embed html/page.html
	pageBody string
	//go:embed html/page.css
	pageStyle string
	//go:embed html/page.js
	pageScript string
)

// WriteHTML writes the whole report as one page that makes no request.
func (r *Report) WriteHTML(w io.Writer, opts Options) error {
	body, err := template.New("page").Funcs(template.FuncMap{
		"inert": render.Line,
		"count": text.Count,
		"lines": func(s string) string { return inertLines(strings.Split(strings.TrimSpace(s), "\n")) },
		"list":  func(items []string) string { return render.Line(text.Join(items)) },
	}).Parse(pageBody)
	if err != nil {
		return err
	}
	data := newPage(r, opts.Rules)
	parts := render.WebPage{Title: "lockaudit: " + data.Headline, Style: pageStyle, Script: pageScript, Body: body}
	return render.HTML(w, parts, data)
}

// page is the data of the HTML template.
type page struct {
	Headline, Summary string
	Next              *Next
	Observed          bool
	Changes           []changeList
	Groups            []pageGroup
	Gaps              []gapExample
	Roots             []pageRoot
	Libraries         []Library

	// What the filters offer.
	Rules, Levels, Verdicts []string
}

// pageGroup is the findings of one rule and level, which is a severity or "suppressed".
type pageGroup struct {
	Rule, Level string
	Help        RuleHelp
	Open        bool
	Findings    []pageFinding
}

type pageFinding struct {
	Finding
	ID      int
	Open    bool
	Lines   []Evidence
	Picture *picture
}

type pageRoot struct {
	Root
	Observation, NotSeen string
	Errors, Warnings     int
	Links                [][]pageLink // by rule and level; the first of each is shown, and the filters need the rest
}

// pageLink leads from a root to a finding.
type pageLink struct {
	ID          int
	Rule, Level string
}

func newPage(r *Report, rules []RuleHelp) page {
	whole := newView(r, TableOptions{All: true})
	p := page{
		Headline:  headline(r),
		Summary:   whole.summary(),
		Next:      r.Next,
		Observed:  r.observed(),
		Groups:    pageGroups(r, rules),
		Gaps:      gapExamples(r.gaps(), allLimits[0].reasons),
		Libraries: r.Libraries,
		Changes:   whole.changeLists(),
	}
	links := map[string][]pageLink{}
	for _, g := range p.Groups {
		p.Rules, p.Levels = append(p.Rules, g.Rule), append(p.Levels, g.Level)
		for _, f := range g.Findings {
			for _, root := range f.Roots {
				links[root] = append(links[root], pageLink{f.ID, g.Rule, g.Level})
			}
		}
	}
	for _, s := range r.statuses() {
		counts := countSeverities(s.findings)
		alike := text.GroupBy(links[s.Path], func(l pageLink) [2]string { return [2]string{l.Rule, l.Level} })
		root := pageRoot{s.Root, s.observation(), countGaps(s.Gaps), counts[Error], counts[Warning], alike}
		p.Roots = append(p.Roots, root)
		p.Verdicts = append(p.Verdicts, string(s.Verdict))
	}
	p.Rules, p.Levels, p.Verdicts = text.Distinct(p.Rules), slices.Compact(p.Levels), text.Distinct(p.Verdicts)
	return p
}

// pageGroups groups the findings by rule and level, numbers them, and decides which are open when the page loads.
func pageGroups(r *Report, rules []RuleHelp) []pageGroup {
	var groups []pageGroup
	id := 0
	few := len(r.Findings) <= allLimits[0].unfolded
	ruleAndLevel := func(f Finding) [2]string { return [2]string{f.Rule, f.level()} }
	for _, findings := range text.GroupBy(slices.Concat(r.Findings, r.Suppressed), ruleAndLevel) {
		level := findings[0].level()
		g := pageGroup{Rule: findings[0].Rule, Level: level}
		if i := slices.IndexFunc(rules, func(help RuleHelp) bool { return help.Name == g.Rule }); i >= 0 {
			g.Help = rules[i]
		}
		g.Open = level == string(Error) || level == string(Warning) && len(findings) <= allLimits[0].unfolded
		for i, f := range findings {
			id++
			f.Steps = f.steps()
			g.Findings = append(g.Findings, pageFinding{f, id, few || i == 0, f.lines(len(f.Related)), f.picture()})
		}
		groups = append(groups, g)
	}
	return groups
}

// level returns the severity, or "suppressed".
func (f Finding) level() string {
	if f.Ignored != "" {
		return "suppressed"
	}
	return string(f.Severity)
}
