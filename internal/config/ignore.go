package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/report"
)

// Off is the severity of a rule that is not reported at all.
const Off report.Severity = "off"

var severities = []report.Severity{report.Error, report.Warning, report.Note, Off}

// Ignore suppresses findings of one rule. It is a block in the config file, or a comment.
type Ignore struct {
	Rule, Reason string
	Pos          diag.Span
	Expires      time.Time // the last day on which the ignore applies; zero if it never expires

	paths       patterns // those that a block names; with none, the block applies everywhere
	first, last int      // the lines that a comment is about
}

// IsComment reports whether the ignore is a comment, and so is about some lines of its own file.
func (i *Ignore) IsComment() bool { return i.first > 0 }

// Expired reports whether the last day has passed. It counts days in UTC, so that every machine gives the same answer.
func (i *Ignore) Expired(now time.Time) bool {
	return !i.Expires.IsZero() && !now.Before(i.Expires.AddDate(0, 0, 1))
}

// Site is where a finding is, as far as an ignore can be about it. Its paths are names in the workspace.
type Site struct {
	Root  string      // the folder of its root or library; "" for a finding that belongs to none
	Lines []diag.Span // the lines that it shows
	Calls []diag.Span // the module calls that lead to those lines
}

// Covers reports whether the ignore is about a site. The caller checks the rule and the expiry date.
//
// A block covers the roots and the files that its paths match. A comment covers the lines below it, and whatever a call
// in those lines leads to, but nothing that belongs to no root.
func (i *Ignore) Covers(s Site) bool {
	if i.IsComment() {
		inLines := func(pos diag.Span) bool { return i.CoversLine(pos.Filename, pos.Line) }
		return s.Root != "" && (slices.ContainsFunc(s.Lines, inLines) || slices.ContainsFunc(s.Calls, inLines))
	}
	inPaths := func(pos diag.Span) bool { return i.CoversPath(pos.Filename) }
	return s.Root != "" && i.CoversPath(s.Root) || slices.ContainsFunc(s.Lines, inPaths)
}

// CoversPath reports whether a block is about a folder or a file.
func (i *Ignore) CoversPath(name string) bool {
	return !i.IsComment() && (len(i.paths.globs) == 0 || i.paths.cover(name))
}

// mayCoverIn reports whether a block is about a folder, or could be about a file in it.
func (i *Ignore) mayCoverIn(dir string) bool {
	inDir := func(g glob) bool {
		folder, isFile := g.folder()
		return isFile && folder.matches(i.paths.dir, dir)
	}
	return i.CoversPath(dir) || slices.ContainsFunc(i.paths.globs, inDir)
}

// CoversLine reports whether a comment is about a line.
func (i *Ignore) CoversLine(file string, line int) bool {
	return file == i.Pos.Filename && i.first <= line && line <= i.last
}

// readRule reads a rule block, which sets the severity of the rule in its label.
func (p *parser) readRule(block *hclsyntax.Block, name string) error {
	if _, err := text.Choose("rule", name, p.rules); err != nil {
		return errorAtBlock(block, err)
	}
	if _, again := p.Severities[name]; again {
		return errorAtBlock(block, fmt.Errorf("there is a rule block for %s already", name))
	}
	err := readKeys(block.Body, keyReaders{"severity": func(attr *hcl.Attribute) error {
		word, err := readString(attr)
		if err == nil {
			p.Severities[name], err = text.Choose("severity", word, severities)
		}
		return err
	}})
	if err == nil && p.Severities[name] == "" {
		return errorAtBlock(block, errors.New(`a rule block needs a severity, as in severity = "error"`))
	}
	return err
}

func (p *parser) readIgnore(block *hclsyntax.Block, rule string) error {
	if _, err := text.Choose("rule", rule, p.rules); err != nil {
		return errorAtBlock(block, err)
	}
	ignore := Ignore{Rule: rule, Pos: p.place(block.DefRange()), paths: patterns{dir: p.dir}}
	err := readKeys(block.Body, keyReaders{
		"paths":   ignore.readPaths,
		"reason":  into(&ignore.Reason, readReason),
		"expires": ignore.readExpiry,
	})
	if err == nil && ignore.Reason == "" {
		const example = `reason = "Frozen until the migration"`
		return errorAtBlock(block, errors.New("an ignore block needs a reason, as in "+example))
	}
	p.Ignores = append(p.Ignores, ignore)
	return err
}

func (i *Ignore) readPaths(attr *hcl.Attribute) error {
	err := i.paths.read(attr)
	if err == nil && len(i.paths.globs) == 0 {
		return errors.New("paths is empty: name some, or leave it out to ignore the rule everywhere")
	}
	return err
}

// readReason reads a reason, and puts it on one line.
func readReason(attr *hcl.Attribute) (string, error) {
	reason, err := readString(attr)
	return strings.Join(strings.Fields(reason), " "), err
}

func (i *Ignore) readExpiry(attr *hcl.Attribute) (err error) {
	day, _ := readString(attr) // without quotes, 2027-06-30 is a subtraction
	i.Expires, err = time.Parse(time.DateOnly, day)
	if err != nil {
		return errors.New(`expires must be a date in quotes, as in "2027-06-30"`)
	}
	return nil
}
