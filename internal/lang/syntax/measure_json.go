package syntax

import (
	"bytes"
	"encoding/json"
)

// measureJSON looks into strings too, since each is a template to whoever evaluates it.
func measureJSON(src []byte) (s size) {
	for depth, i := 0, 0; i < len(src) && s.depth <= maxDepth && s.tokens <= maxTokens; i++ {
		switch src[i] {
		case '[', '{':
			depth++
		case ']', '}':
			depth = max(depth-1, 0)
		case '"':
			quoted := src[i:][:quotedLength(src[i:])]
			if text := ""; len(quoted) > maxDepth && json.Unmarshal(quoted, &text) == nil {
				inner := measure([]byte(text), template)
				s = size{max(s.depth, inner.depth), s.tokens + inner.tokens, s.copied + inner.copied}
			}
			i += len(quoted) - 1
		case ',':
			s.tokens++ // for the value, which may be bare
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

// quotedLength ends a string where the parser does, which is at a control character too.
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
