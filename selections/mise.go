package selections

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// readMise is the [reader] of mise's TOML files.
func readMise(name string, src []byte, engine lockfile.Engine) *VersionFile {
	if !bytes.Contains(src, []byte(toolName(engine))) {
		return nil // whether it parses is no concern of this engine
	}
	var content struct {
		Tools map[string]any // TOML has no narrower type for "a string, a list or a table"
	}
	if err := toml.Unmarshal(src, &content); err != nil {
		pos := diag.Start(name)
		if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
			pos.Line, pos.Column = bad.Position()
		}
		return unreadable("not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: ")).at(pos)
	}
	for _, key := range slices.Sorted(maps.Keys(content.Tools)) {
		// A backend may stand in front, as in aqua:hashicorp/terraform.
		if key[strings.LastIndexAny(key, ":/")+1:] == toolName(engine) {
			file := parseMiseValue(miseValue(content.Tools[key]))
			line, value := locateTool(name, src, key)
			file.ValuePos = value.Begin()
			return file.at(line)
		}
	}
	return nil
}

// miseValue returns a tool's first version as .tool-versions would have it, from a string, a list or a table.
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

// locateTool returns the line that names a tool, and where its version starts. It parses the file again, since
// the decoder keeps no positions.
func locateTool(name string, src []byte, tool string) (line, value diag.Span) {
	l := locator{name: name, src: src, tool: []string{"tools", tool}}
	var parser unstable.Parser
	var table []string
	for parser.Reset(src); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			l.visit(l.enter(table, node), node.Value())
		} else {
			table = l.enter(nil, node)
		}
	}
	return cmp.Or(l.line, diag.Start(name)), l.value
}

// locator walks a mise file to one tool.
type locator struct {
	name        string
	src         []byte
	tool        []string // its key
	line, value diag.Span
}

// enter returns the full key of a table or a pair that stands below another key, and notes the line of the tool's.
func (l *locator) enter(outer []string, node *unstable.Node) []string {
	key := slices.Clone(outer)
	for parts := node.Key(); parts.Next(); {
		key = append(key, string(parts.Node().Data))
		if slices.Equal(key, l.tool) && !l.line.IsValid() {
			number := diag.At(l.name, l.src, int(parts.Node().Raw.Offset)).Line
			l.line = diag.WholeLine(l.name, number, strings.Split(string(l.src), "\n")[number-1])
		}
	}
	return key
}

// visit looks for the tool's first version in a value, and notes where it starts.
func (l *locator) visit(key []string, value *unstable.Node) {
	switch value.Kind {
	case unstable.InlineTable:
		for pairs := value.Children(); pairs.Next(); {
			if pair := pairs.Node(); pair.Kind == unstable.KeyValue {
				l.visit(l.enter(key, pair), pair.Value())
			}
		}
	case unstable.Array:
		for items := value.Children(); items.Next(); {
			l.visit(key, items.Node())
		}
	case unstable.String:
		if last := key[len(key)-1]; last == "version" || last == "prefix" {
			key = key[:len(key)-1]
		}
		if slices.Equal(key, l.tool) && !l.value.IsValid() { // any later ones are fallbacks
			l.value = diag.CharacterAt(l.name, l.src, int(value.Raw.Offset))
		}
	default:
	}
}
