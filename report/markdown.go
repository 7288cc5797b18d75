package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Sizes in bytes.
const (
	commentLimit = 60_000 // GitHub takes 65,536 characters. The rest is for whatever posts it.
	sectionLimit = 10_000 // of each part but the findings, which get what is left
	wordsLimit   = 1_000  // of one message, so that a huge one cannot crowd out its own finding
)

// comment writes a view as Markdown. Its methods return blocks, of which only those that fit are written.
type comment struct{ view }

// WriteMarkdown writes what the table shows, for a comment or a job summary. It is cut to fit a comment, and says so.
func (r *Report) WriteMarkdown(w io.Writer, opts Options) error {
	c := comment{newView(r, opts.Table)}
	head := fmt.Sprintf("### lockaudit: %s\n\n%s\n\n", headline(r), prose(c.summary()))
	changes := c.changeSections()
	tail := section("Refused by the engine", "refusal", c.refusalBlocks(), sectionLimit) +
		c.rootSection() +
		section("Not checked", "gap", markdownBlocks(gapAnnotations(r.gaps(), opts)), sectionLimit)
	findings := section("Findings", "finding", c.findingBlocks(), commentLimit-len(head)-len(changes)-len(tail))
	_, err := io.WriteString(w, strings.TrimRight(head+findings+changes+tail, "\n")+"\n")
	return err
}

// section returns a heading and the blocks that fit within limit, and says how many were cut. It cuts no block in two,
// which could leave a code fence open.
func section(title, noun string, blocks []string, limit int) string {
	if len(blocks) == 0 {
		return ""
	}
	const reservedForNotice = 200
	var out strings.Builder
	out.WriteString("#### " + title + "\n\n")
	for i, block := range blocks {
		if out.Len()+len(block) > limit-reservedForNotice {
			fmt.Fprintf(&out, "\n**Cut to fit a comment: %s.** The table and the HTML report have no such limit.\n",
				text.Count(len(blocks)-i, "more "+noun))
			break
		}
		out.WriteString(block)
	}
	return strings.TrimRight(out.String(), "\n") + "\n\n"
}

func (c comment) findingBlocks() []string {
	var blocks []string
	add := func(findings []Finding) {
		for _, f := range findings {
			block := fmt.Sprintf("%s %s\n\n%s\n", f.markdownLabel(), prose(f.Message), fenced(f.details()))
			blocks = append(blocks, block)
		}
	}
	for _, group := range c.folds() {
		add(group.open)
		if len(group.folded) > 0 {
			blocks[len(blocks)-1] += group.folded[0].markdownLabel() + " " + group.rest() + "\n\n"
		}
	}
	add(c.suppressed())
	return blocks
}

func (f Finding) markdownLabel() string {
	if f.Ignored != "" {
		return fmt.Sprintf("**suppressed %s** `%s`:", f.Severity, f.Rule)
	}
	return fmt.Sprintf("**%s** `%s`:", f.Severity, f.Rule)
}

func (c comment) refusalBlocks() []string {
	shown, rest := c.refusals()
	blocks := markdownBlocks(refusalAnnotations(c.report.Roots, c.opts)[:len(shown)])
	if rest != "" {
		blocks[len(blocks)-1] += "And " + rest + "\n"
	}
	return blocks
}

func markdownBlocks(annotations []annotation) []string {
	var blocks []string
	for _, a := range annotations {
		blocks = append(blocks, prose(a.message)+"\n\n"+fenced(a.details)+"\n")
	}
	return blocks
}

func (c comment) rootSection() string {
	listed, folded := c.roots()
	if len(listed) == 0 {
		return ""
	}
	rows := rootRows(listed)
	heading := rows[0]
	var blocks []string
	for _, row := range rows[1:] {
		blocks = append(blocks, markdownRow(heading, row))
	}
	top := markdownRow(heading, heading)
	blocks[0] = top + strings.Repeat("|---", strings.Count(top, "|")-1) + "|\n" + blocks[0]
	if len(folded) > 0 {
		blocks[len(blocks)-1] += "\n" + moreRoots(folded) + "\n"
	}
	return section("Roots", "root", blocks, sectionLimit)
}

// markdownRow leaves out the columns that have no heading.
func markdownRow(heading, row screen.Row) string {
	var cells []string
	for i, cell := range row {
		if heading[i].Text != "" {
			cells = append(cells, prose(cell.Text))
		}
	}
	return "| " + strings.Join(cells, " | ") + " |\n"
}

// prose shortens and escapes text for a paragraph or a table's cell.
func prose(s string) string { return render.Markdown(clip(s)) }

// clip cuts text that is longer than [wordsLimit], and says so.
func clip(s string) string {
	if len(s) <= wordsLimit {
		return s
	}
	return strings.ToValidUTF8(s[:wordsLimit], "") + " [cut]"
}

// fenced sets lines as code, in a fence that none of them can close.
func fenced(lines string) string {
	if lines == "" {
		return ""
	}
	var body strings.Builder
	for line := range strings.SplitSeq(lines, "\n") {
		if len(line) > 2*wordsLimit { // a command is long, and of no use in part
			line = "  [a line that is too long for a comment]"
		}
		body.WriteString(line + "\n")
	}
	fence := "```"
	for strings.Contains(body.String(), fence) {
		fence += "`"
	}
	return fence + "text\n" + body.String() + fence + "\n"
}

func (c comment) changeSections() (sections string) {
	for _, list := range c.changeLists() {
		var items []string
		for _, line := range list.Lines {
			items = append(items, "- "+prose(line.Summary)+"\n")
		}
		sections += section(list.Title, "change", items, sectionLimit)
	}
	return sections
}
