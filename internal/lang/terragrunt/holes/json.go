package holes

import (
	"encoding/json"
	"slices"
	"strings"
)

// IsHarmlessJSON reports whether the page is valid JSON in which no hole can change a dependency.
func (p Page) IsHarmlessJSON() bool {
	var file any
	return !slices.ContainsFunc(p.holes, func(h hole) bool { return h.blank }) &&
		json.Unmarshal([]byte(p.Text), &file) == nil && harmlessIn(file, nil)
}

// harmlessIn judges the placeholders in a decoded JSON value, to which the keys in path lead.
func harmlessIn(value any, path []string) bool {
	switch value := value.(type) {
	case string:
		return !strings.Contains(value, placeholder) || roleOf(path) <= asName
	case []any:
		return !slices.ContainsFunc(value, func(item any) bool { return !harmlessIn(item, path) })
	case map[string]any:
		for key, item := range value {
			if !harmlessIn(key, path) || !harmlessIn(item, append(slices.Clip(path), key)) {
				return false
			}
		}
	}
	return true
}
