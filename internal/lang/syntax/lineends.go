package syntax

import "bytes"

// InLineEndsOf gives content, whose lines end in LF, the line ends that most lines of old have.
// A rewritten file then differs from the old file only in the lines that have changed.
func InLineEndsOf(old, content []byte) []byte {
	old = Decode(old)
	if 2*bytes.Count(old, []byte("\r\n")) > bytes.Count(old, []byte("\n")) {
		return bytes.ReplaceAll(content, []byte("\n"), []byte("\r\n"))
	}
	return content
}
