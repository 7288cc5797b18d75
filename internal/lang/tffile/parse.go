package tffile

import (
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// format is how one kind of file is read.
type format struct {
	decode  func(*decoder, hcl.Body)
	schema     *shape.Block    // nil for a variables file, which may hold any argument
	outline *syntax.Outline // all that decode and row look at
}

var formats = map[filename.Kind]format{
	filename.Config: {decodeConfig, shape.Config, shape.Config.Outline()},
	filename.Test:   {decodeTest, shape.Test, shape.Test.Outline()},
	filename.Mock:   {decodeMock, shape.Mock, shape.Mock.Outline()},
	filename.Values: {decodeValuesFile, nil, &syntax.Outline{}},
}

// parser is the memory that reading a file takes. No [File] points into it.
type parser struct {
	skimmer syntax.Skimmer
	scratch   scratch
	buffer  [64 << 10]byte // enough for nearly every file
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func (p *parser) parse(how parseKey, src []byte) *File {
	if !how.isJSON {
		if body, sound := p.skimmer.Skim(how.target, src, formats[how.kind].outline); sound {
			p.scratch.reset()
			return p.scratch.decode(how, src, body, nil)
		}
	}
	return parseWhole(how, src)
}

// parseWhole leaves the file to hcl/v2, whose word is final.
func parseWhole(how parseKey, src []byte) *File {
	if syntax.Encrypted(src) {
		gap := diag.Gap{
			Kind: diag.NotRead, Pos: diag.Start(how.target), Reason: "the file is encrypted", Hint: "git-crypt unlock",
		}
		return &File{Broken: true, Gap: &gap}
	}
	if err := syntax.CheckLength(src, how.isJSON); err != nil {
		return tooLarge(how.target, err)
	}
	body, problem := syntax.Parse(how.target, src, how.isJSON)
	return new(scratch).decode(how, src, body, problem)
}

func (p *scratch) decode(how parseKey, src []byte, body hcl.Body, problem *diag.Diagnostic) *File {
	d, format := &decoder{new(File), how, src, p}, formats[how.kind]
	format.decode(d, body)
	if problem != nil {
		d.Broken, d.Faults = true, []diag.Diagnostic{*problem}
		salvage(d, src)
	} else if format.schema != nil {
		d.checkShape(format.schema, body)
	}
	return d.File
}
