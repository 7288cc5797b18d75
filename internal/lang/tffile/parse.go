package tffile

import (
	"bytes"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// format is how one kind of file is read.
type format struct {
	decode  func(*decoder, hcl.Body)
	schema  *shape.Block    // nil for a variables file, which may hold any argument
	outline *syntax.Outline // all that decode and schema look at
}

var formats = map[filename.Kind]format{
	filename.Config: {decodeConfig, shape.Config, shape.Config.Outline()},
	filename.Test:   {decodeTest, shape.Test, shape.Test.Outline()},
	filename.Mock:   {decodeMock, shape.Mock, shape.Mock.Outline()},
	filename.Values: {decodeValuesFile, nil, &syntax.Outline{}},
}

var dots = []byte("..")

// parser is the memory that reading a file takes. No [File] points into it.
type parser struct {
	skimmer syntax.Skimmer
	scratch scratch
	buffer  [64 << 10]byte // enough for nearly every file
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

// parse decodes a file with the fast scanner, or with hcl/v2 where the scanner gives up.
func (p *parser) parse(key parseKey, src []byte) *File {
	if !key.isJSON {
		if body, sound := p.skimmer.Skim(key.target, src, formats[key.kind].outline); sound {
			p.scratch.reset()
			return p.scratch.decode(key, src, body, nil).withNamespacedCall(key, src, p.skimmer.NamespacedCall())
		}
	}
	return parseWhole(key, src)
}

// EncryptedGap returns the gap of a file that git-crypt has not unlocked.
func EncryptedGap(name string) diag.Gap {
	const hint = "git-crypt unlock"
	return diag.Gap{Kind: diag.NotRead, Pos: diag.Start(name), Reason: "the file is encrypted", Hint: hint}
}

// parseWhole decodes a file with hcl/v2, which decides whether it is valid.
func parseWhole(key parseKey, src []byte) *File {
	if syntax.Encrypted(src) {
		return &File{Broken: true, Gap: new(EncryptedGap(key.target))}
	}
	if err := syntax.CheckLength(src, key.isJSON); err != nil {
		return tooLarge(key.target, err)
	}
	body, fault := syntax.Parse(key.target, src, key.isJSON)
	file := new(scratch).decode(key, src, body, fault)
	if fault != nil {
		return file
	}
	return file.withNamespacedCall(key, src, syntax.NamespacedCall(body, src))
}

// withNamespacedCall notes the use of :: in a function's name at an offset, unless that is 0.
func (f *File) withNamespacedCall(key parseKey, src []byte, offset int) *File {
	if offset > 0 {
		const what = "a function with :: in its name"
		pos := diag.At(key.target, src, offset)
		f.Uses = append(f.Uses, Use{Feature: feature.NamespacedFunctions, What: what, Pos: pos})
	}
	return f
}

// decode builds the File of a parsed body. With a syntax error, that is its only fault, and the file is broken.
func (p *scratch) decode(key parseKey, src []byte, body hcl.Body, fault *diag.Diagnostic) *File {
	d, format := &decoder{&File{HasDots: bytes.Contains(src, dots)}, key, src, p}, formats[key.kind]
	format.decode(d, body)
	if fault != nil {
		d.Broken, d.Faults = true, []diag.Diagnostic{*fault}
		salvage(d, src)
	} else if format.schema != nil {
		d.checkShape(format.schema, body)
	}
	return d.File
}
