package terragrunt

import "github.com/lockaudit/lockaudit/internal/lang/syntax"

// Origin turns a position in a generated file into the one where that line was written.
func (l *Layout) Origin(pos syntax.Span) syntax.Span {
	if d := l.drafts[pos.Filename]; d != nil {
		return d.origin(pos)
	}
	return pos
}

// origin returns where a position in the generated file was written.
func (d *draft) origin(pos syntax.Span) syntax.Span {
	if pos.Line < 1 || pos.Line > len(d.lines) {
		return d.pos
	}
	at := d.lines[pos.Line-1]
	if at.Column > 0 {
		return at // the line is the value of an expression, so all of that expression is to blame
	}
	at.Column, at.EndLine, at.EndColumn = pos.Column, 0, 0
	if pos.EndLine == pos.Line { // a later line of the file may have been written anywhere
		at.EndLine, at.EndColumn = at.Line, pos.EndColumn
	}
	return at
}
