package selections

import (
	"bytes"
	"errors"
	"go/token"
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
		return unreadable(pos, "not valid TOML: "+strings.TrimPrefix(err.Error(), "toml: "))
	}
	for _, key := range slices.Sorted(maps.Keys(content.Tools)) {
		// A backend may stand in front, as in aqua:hashicorp/terraform.
		if key[strings.LastIndexAny(key, ":/")+1:] == toolName(engine) {
			return prefixed(miseValue(content.Tools[key]), keyPosition(name, src, key))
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

// keyPosition looks for the key in the text, since the decoder keeps no positions.
func keyPosition(name string, src []byte, key string) token.Position {
	pos := syntax.Start(name)
	pattern := regexp.MustCompile(`(?m)^[ \t]*(\[?tools\.)?["']?` + regexp.QuoteMeta(key) + `["']?[ \t]*[=.\]]`)
	if found := pattern.FindIndex(src); found != nil {
		pos.Line += bytes.Count(src[:found[0]], []byte("\n"))
	}
	return pos
}
