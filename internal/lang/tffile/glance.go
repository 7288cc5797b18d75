package tffile

import (
	"bytes"
	"path"
	"slices"
)

// Glance is [Reader.Read] for a caller that wants only backends, provider blocks and the sources of calls.
// It parses no file whose words rule those out. That saves time only if the file is not read in full later.
func (r *Reader) Glance(ref Ref) *File {
	if r.base != nil && r.tree.Unchanged(path.Dir(ref.Target)) {
		return r.base.Glance(ref)
	}
	if how := parseKeyOf(ref); how.isJSON || r.surveyed.Get(how, func() bool { return r.parseForSurvey(how) }) {
		return r.Read(ref)
	}
	return &emptyFile
}

var emptyFile File

// parseForSurvey reports whether a file may have what a glance looks for, and then parses it while its bytes are at
// hand.
func (r *Reader) parseForSurvey(how parseKey) bool {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	src, err := r.tree.ReadInto(p.buffer[:], how.target)
	if err != nil {
		return true // Read reports why
	} else if !mayAffectSurvey(src) {
		return false
	}
	r.files.Get(how, func() cachedFile { return compact(p.parse(how, src)) })
	return true
}

// Native syntax has no escapes in the name of a block or an argument, so a file that has one has its word.
var surveyWords = [][]byte{[]byte("backend"), []byte("cloud"), []byte("provider"), []byte("source")}

// mayAffectSurvey reports whether a file may have one of the words. A zero byte is a sign of UTF-16, in which they have other
// bytes.
func mayAffectSurvey(src []byte) bool {
	return bytes.IndexByte(src, 0) >= 0 || slices.ContainsFunc(surveyWords, func(word []byte) bool {
		return hasWord(src, word)
	})
}

// hasWord passes over longer words, such as resource and cloudwatch.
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
