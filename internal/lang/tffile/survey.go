package tffile

import (
	"bytes"
	"path"
	"slices"
)

// ReadForSurvey is [Reader.Read] for a caller that wants only backends, provider blocks, the sources of calls and
// [File.HasDots]. It parses no file whose words rule those out. That saves time only if the file is not read in full
// later.
func (r *Reader) ReadForSurvey(ref Ref) *File {
	if r.base != nil && r.tree.Unchanged(path.Dir(ref.Target)) {
		return r.base.ReadForSurvey(ref)
	}
	key := parseKeyOf(ref)
	if file, isParsed := r.files.Peek(key); isParsed {
		return file
	}
	if key.isJSON || r.surveyed.Get(key, func() bool { return r.parseForSurvey(key) }) {
		return r.Read(ref)
	}
	return &emptyFile
}

var emptyFile File

// parseForSurvey reports whether a file may have a backend, a provider block, a source or dots.
// If so, it parses the file while its bytes are at hand.
func (r *Reader) parseForSurvey(key parseKey) bool {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	src, err := r.tree.ReadInto(p.buffer[:], key.target)
	if err != nil {
		return true // Read reports why
	} else if !mayAffectSurvey(src) {
		return false
	}
	r.files.Get(key, func() *File { return p.parse(key, src) })
	return true
}

// Native syntax has no escapes in the name of a block or an argument, so a file that has one has its word.
var surveyWords = [][]byte{[]byte("backend"), []byte("cloud"), []byte("provider"), []byte("source")}

// mayAffectSurvey reports whether a file may have one of surveyWords, or dots.
// A zero byte is a sign of UTF-16, in which those words have other bytes.
func mayAffectSurvey(src []byte) bool {
	inSource := func(word []byte) bool { return hasWord(src, word) }
	return bytes.IndexByte(src, 0) >= 0 || bytes.Contains(src, dots) || slices.ContainsFunc(surveyWords, inSource)
}

// hasWord reports whether src has a word on its own, and not only within a longer one such as resource or cloudwatch.
func hasWord(src, word []byte) bool {
	inWord := func(i int) bool { return 0 <= i && i < len(src) && 'a' <= src[i] && src[i] <= 'z' }
	for from := 0; ; {
		i := bytes.Index(src[from:], word)
		if i < 0 {
			return false
		}
		from += i + len(word)
		if !inWord(from-len(word)-1) && !inWord(from) {
			return true
		}
	}
}
