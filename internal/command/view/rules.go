package view

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/rules"
)

// Rules is the help for some rules.
type Rules struct {
	Rules []rules.Rule `json:"rules"`
}

// Draw lists the rules in a table. If there is only one rule, it gives that rule's full help.
func (v Rules) Draw(page *screen.Page) {
	if len(v.Rules) == 1 {
		drawRule(page, v.Rules[0])
		return
	}
	rows := []screen.Row{screen.Cells("RULE", "DEFAULT", "PLAIN INIT", "FIRES WHEN")}
	for _, rule := range v.Rules {
		heals := ""
		if rule.PlainInit != "" {
			heals = "heals it"
		}
		rows = append(rows, screen.Cells(rule.Name, string(rule.Severity), heals, rule.Summary))
	}
	page.Table(rows)
	page.Break()
	page.Linef("lockaudit rules RULE gives the reason, an example and the remedy.")
}

func drawRule(page *screen.Page, rule rules.Rule) {
	summary := " (" + string(rule.Severity) + "): " + rule.Summary + "."
	page.Wrap("  ", screen.Span{Style: screen.Bold, Text: rule.Name}, screen.Span{Text: summary})
	page.Break()
	page.Wrap("", screen.Span{Text: rule.Reason})
	if note := rule.UnderPlainInit(); note != "" {
		page.Wrap("", screen.Span{Text: note})
	}
	page.Break()
	page.Linef("Example:")
	for line := range strings.SplitSeq(rule.Example, "\n") {
		page.Linef("  %s", line)
	}
	page.Break()
	page.Linef("Remedy: %s.", rule.Remedy)
}
