package selections

import (
	"bytes"
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/lockfile"
)

func readMise(name string, src []byte, engine lockfile.Engine) *VersionFile {
	if !bytes.Contains(src, []byte(toolName(engine))) {
		return nil // whether it parses is no concern of this engine
	}
	var content struct {
		Tools map[string]any // TOML has no narrower type for "a string, a list or a table"
	}
	if err := toml.Unmarshal(src, &content); err != nil {
		pos := syntax.Start(name)
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			pos.Line, pos.Column = bad.Position()
		}
		return unreadable("not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")).at(pos)
	}
	for _, key := range slices.Sorted(maps.Keys(content.Tools)) {
		// A backend may stand in front, as in aqua:hashicorp/terraform.
		if key[strings.LastIndexAny(key, ":/")+1:] == toolName(engine) {
			return prefixed(miseValue(content.Tools[key])).at(lineOfKey(name, src, key))
		}
	}
	return nil
}

func miseValue(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case []any:
		if len(value) > 0 {
			return miseValue(value[0])
		}
	case map[string]any:
		for _, key := range []string{"path", "ref", "prefix"} {
			if text, ok := value[key].(string); ok {
				return key + ":" + text
			}
		}
		return miseValue(value["version"])
	}
	return ""
}

// lineOfKey looks for the key in the text, since the decoder keeps no positions.
func lineOfKey(name string, src []byte, key string) syntax.Span {
	pattern := regexp.MustCompile(`(?m)^[ \t]*(\[?tools\.)?["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*[=.\]]`)
	found := pattern.FindIndex(src)
	if found == nil {
		return syntax.Start(name)
	}
	line, _, _ := bytes.Cut(src[found[0]:], []byte("\n"))
	return syntax.WholeLine(name, syntax.At(name, src, found[0]).Line, string(line))
}
