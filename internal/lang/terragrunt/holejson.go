package terragrunt

import (
	"encoding/json"
	"slices"
	"strings"
)

// isHarmlessJSON reports whether the text is valid JSON in which no hole can change a dependency.
func (f filledText) isHarmlessJSON() bool {
	if slices.ContainsFunc(f.holes, func(h hole) bool { return h.blank }) {
		return false
	}
	var file any
	return json.Unmarshal([]byte(f.text), &file) == nil && isHarmlessValue(file, nil)
}

// isHarmlessValue reports whether no placeholder in a decoded JSON value can change a dependency. The
// keys in path lead to that value.
func isHarmlessValue(value any, path []string) bool {
	switch value := value.(type) {
	case string:
		return !strings.Contains(value, placeholder) || roleOf(path) <= anyString
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !isHarmlessValue(item, path) })
	case map[string]any:
		for key, item := range value {
			if !isHarmlessValue(key, path) || !isHarmlessValue(item, append(slices.Clip(path), key)) {
				return false
			}
		}
	}
	return true
}
