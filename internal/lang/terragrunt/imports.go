package terragrunt

import (
	"errors"
	"io/fs"
	"maps"
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// imported is what read_terragrunt_config gives for one file.
// Hundreds of units read the same few files, and nearly always to the same result, so that is worked out once.
type imported struct {
	weighed
	usage
}

// usage is what an evaluation has drawn on.
type usage struct {
	reads    map[string]bool
	personal bool // the result may be another for another unit
}

func (u *usage) add(other usage) {
	maps.Copy(u.reads, other.reads)
	u.personal = u.personal || other.personal
}

func (n *node) readConfig(c invocation, name string) (cty.Value, error) {
	if inside := n.configIn(n.actual(name)); inside != "" {
		name = path.Join(name, inside)
	}
	file, err := n.open(name)
	switch {
	case errors.Is(err, fs.ErrNotExist) && len(c.args) > 1:
		return c.args[1], nil
	case err != nil:
		return c.unread(err)
	}
	result, asked := n.imports[name]
	switch {
	case asked && result == nil:
		n.personal = true // where a circle is cut depends on where it is entered
		return unknown(doubtAt(c, spellCall(c.FunctionCallExpr)+", which leads back to itself")), nil
	case !asked:
		n.imports[name] = nil
		result = n.importOnce(file, name)
		n.imports[name] = result
	}
	n.add(result.usage)
	n.settled = true
	return result.value, nil
}

// importOnce lets units race to be the first, since waiting for each other would hang in a circle.
func (e *evaluation) importOnce(file *config, name string) *imported {
	key := [2]string{e.top, name}
	if shared, ok := e.shared.Load(key); ok && e.budget.Spend(shared.(*imported).cost) {
		return shared.(*imported)
	}
	outer, before := e.usage, e.budget
	e.usage = usage{reads: map[string]bool{}}
	defer func() { e.usage = outer }()
	e.personal = e.place.actual(name) != name

	s := e.scope(file, name, path.Dir(name))
	s.readIncludes()
	value := s.object()
	if !e.budget.Weigh(value) {
		value, e.personal = unknown(&Doubt{beyondLimits, syntax.Start(file.name)}), true
	}
	result := &imported{weighed{value, int(before - e.budget)}, e.usage}
	if !result.personal {
		e.shared.Store(key, result)
	}
	return result
}

// actual is [placement.actual]. What a stack would copy is there for its own units alone.
func (e *evaluation) actual(name string) string {
	moved := e.place.actual(name)
	e.personal = e.personal || moved != name
	return moved
}
