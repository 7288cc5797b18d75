package syntax

import (
	"bytes"
	"encoding/json"
)

// estimateJSONSize is [estimateSize] for JSON. It looks into strings too, since each is evaluated as a template.
func estimateJSONSize(src []byte) (s size) {
	for depth, i := 0, 0; i < len(src) && s.depth <= maxDepth && s.tokens <= maxTokens; i++ {
		switch src[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		case '"':
			quoted := src[i:][:quotedLength(src[i:])]
			if text := ""; len(quoted) > maxDepth && json.Unmarshal(quoted, &text) == nil {
				inner := estimateSize([]byte(text), template)
				s = size{max(s.depth, inner.depth), s.tokens + inner.tokens, s.copied + inner.copied}
			}
			i += len(quoted) - 1
		case ',':
			s.tokens++ // this counts the value, which may be a bare word such as true
		case ':':
		case '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			digits := len(src[i:]) - len(bytes.TrimLeft(src[i:], "0123456789"))
			s.addNumber(digits)
			i += digits - 1
			continue
		default:
			continue
		}
		s.depth, s.tokens = max(s.depth, depth), s.tokens+1
	}
	return s
}

// quotedLength returns the length of the string at the start of src.
// Like the parser, it ends a string at a control character too.
func quotedLength(src []byte) int {
	for i := 1; i < len(src); i++ {
		switch b := src[i]; {
		case b == '"':
			return i + 1
		case b < ' ':
			return i
		case b == '\\' && i+1 < len(src) && src[i+1] >= ' ':
			i++
		}
	}
	return len(src)
}
