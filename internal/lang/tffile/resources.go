package tffile

import (
	"iter"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

// Resource is a resource, data, ephemeral or action block.
type Resource struct {
	Declaration
	Type     string
	Provider string // the local name in its provider argument, if it has one
	Alias    string
	Keyed    bool // that argument picks one instance of the provider
}

// Resources is the resources of one file. They are most of what a large repository declares, so they are packed, with
// no pointer for the collector to follow.
type Resources struct {
	file  string
	names string // the address, provider and alias of each, one after the other
	items []packedResource
}

type packedResource struct {
	line, column, endLine, endColumn int32
	typeStart, typeLength            int32 // within the address
	address, provider, alias         int32 // their lengths
	keyed                            bool
}

// packResources packs the resources of one file. The type of each must be a part of its address.
func packResources(all []Resource) (packed Resources) {
	if len(all) == 0 {
		return packed
	}
	size := 0
	for _, r := range all {
		size += len(r.Address) + len(r.Provider) + len(r.Alias)
	}
	var names strings.Builder
	names.Grow(size)
	packed.items = make([]packedResource, len(all))
	for i, r := range all {
		names.WriteString(r.Address)
		names.WriteString(r.Provider)
		names.WriteString(r.Alias)
		packed.items[i] = packedResource{
			int32(r.Pos.Line), int32(r.Pos.Column), r.Pos.EndLine, r.Pos.EndColumn,
			int32(strings.Index(r.Address, r.Type)), int32(len(r.Type)),
			int32(len(r.Address)), int32(len(r.Provider)), int32(len(r.Alias)), r.Keyed,
		}
	}
	packed.file, packed.names = all[0].Pos.Filename, names.String()
	return packed
}

// Len returns how many there are.
func (rs Resources) Len() int { return len(rs.items) }

// All yields them in the order of the file.
func (rs Resources) All() iter.Seq[Resource] {
	return func(yield func(Resource) bool) {
		rest := rs.names
		take := func(length int32) (name string) {
			name, rest = rest[:length], rest[length:]
			return name
		}
		for _, p := range rs.items {
			pos := diag.Span{
				Filename: rs.file, Line: int(p.line), Column: int(p.column), EndLine: p.endLine, EndColumn: p.endColumn,
			}
			address := take(p.address)
			typ := address[p.typeStart:][:p.typeLength]
			if !yield(Resource{Declaration{address, pos}, typ, take(p.provider), take(p.alias), p.keyed}) {
				return
			}
		}
	}
}
