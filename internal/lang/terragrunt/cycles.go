package terragrunt

import "sync"

// cycleFinder finds the strongly connected components of a graph of folders, by Tarjan's algorithm. It visits only the
// folders that a question leads to, and each of them once. It is safe for concurrent use.
type cycleFinder struct {
	next func(dir string) []string // where the edges from a folder lead

	mu       sync.Mutex
	vertices map[string]*vertex
	open     []*vertex // those that have been visited, and have no component yet
}

// vertex is a folder that has been visited.
type vertex struct {
	lowest    int     // the first place among the open vertices that it is known to lead to
	component *vertex // the one of its component that was visited first; nil while it is open
}

func newCycleFinder(next func(dir string) []string) *cycleFinder {
	return &cycleFinder{next: next, vertices: map[string]*vertex{}}
}

// joins reports whether each of two folders leads to the other, or they are the same.
func (f *cycleFinder) joins(a, b string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.visit(a).component == f.visit(b).component
}

// visit returns the vertex of a folder, and first visits all that it leads to.
func (f *cycleFinder) visit(dir string) *vertex {
	if v := f.vertices[dir]; v != nil {
		return v
	}
	place := len(f.open)
	v := &vertex{lowest: place}
	f.vertices[dir], f.open = v, append(f.open, v)
	for _, next := range f.next(dir) {
		if other := f.visit(next); other.component == nil {
			v.lowest = min(v.lowest, other.lowest)
		}
	}
	if v.lowest == place {
		for _, member := range f.open[place:] {
			member.component = v
		}
		f.open = f.open[:place]
	}
	return v
}
