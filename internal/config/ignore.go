package config

import (
	"errors"
	"fmt"
	"path"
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

// Ignore sets aside findings of one rule. It is a block in the config file, or a comment.
type Ignore struct {
	Rule, Reason string
	Pos          diag.Span
	Expires      time.Time // the last day on which the ignore holds; zero if it never expires

	paths       patterns // those that a block names; with none, the block applies everywhere
	first, last int      // the lines that a comment is about
}

// IsComment reports whether the ignore is a comment, and so is about some lines of its own file.
func (i *Ignore) IsComment() bool { return i.first > 0 }

// Expired reports whether the last day has passed. It counts days in UTC, so that every machine gives the same answer.
func (i *Ignore) Expired(now time.Time) bool {
	return !i.Expires.IsZero() && !now.Before(i.Expires.AddDate(0, 0, 1))
}

// CoversPath reports whether a block is about a folder or a file.
func (i *Ignore) CoversPath(name string) bool {
	return !i.IsComment() && (len(i.paths.globs) == 0 || i.paths.cover(name))
}

// MayCoverIn reports whether a block is about a folder, or could be about a file in it.
func (i *Ignore) MayCoverIn(dir string) bool {
	inDir := func(g glob) bool {
		return path.Ext(string(g)) != "" && glob(path.Dir(string(g))).matches(i.paths.dir, dir)
	}
	return i.CoversPath(dir) || slices.ContainsFunc(i.paths.globs, inDir)
}

// CoversLine reports whether a comment is about a line.
func (i *Ignore) CoversLine(file string, line int) bool {
	return file == i.Pos.Filename && i.first <= line && line <= i.last
}

func (p *parser) readRule(block *hclsyntax.Block, name string) error {
	if _, err := text.Choose("rule", name, p.rules); err != nil {
		return atBlock(block, err)
	}
	if _, again := p.Severities[name]; again {
		return atBlock(block, fmt.Errorf("there is a rule block for %s already", name))
	}
	err := readKeys(block.Body, keyReaders{"severity": func(attr *hcl.Attribute) error {
		word, err := one(attr)
		if err == nil {
			p.Severities[name], err = text.Choose("severity", word,
				[]report.Severity{report.Error, report.Warning, report.Note, Off})
		}
		return err
	}})
	if err == nil && p.Severities[name] == "" {
		return atBlock(block, errors.New(`a rule block needs a severity, as in severity = "error"`))
	}
	return err
}

func (p *parser) readIgnore(block *hclsyntax.Block, rule string) error {
	if _, err := text.Choose("rule", rule, p.rules); err != nil {
		return atBlock(block, err)
	}
	ignore := Ignore{Rule: rule, Pos: diag.SpanOf(block.DefRange()), paths: patterns{dir: p.dir}}
	ignore.Pos.Filename = p.name
	err := readKeys(block.Body,
		keyReaders{"paths": ignore.readPaths, "reason": into(&ignore.Reason, readReason), "expires": ignore.readExpiry})
	if err == nil && ignore.Reason == "" {
		return atBlock(block, errors.New(`an ignore block needs a reason, as in reason = "Frozen until the migration"`))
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

func readReason(attr *hcl.Attribute) (string, error) {
	reason, err := one(attr)
	return strings.Join(strings.Fields(reason), " "), err
}

func (i *Ignore) readExpiry(attr *hcl.Attribute) (err error) {
	day, _ := one(attr) // without quotes, 2027-06-30 is a subtraction
	i.Expires, err = time.Parse(time.DateOnly, day)
	if err != nil {
		return errors.New(`expires must be a date in quotes, as in "2027-06-30"`)
	}
	return nil
}
