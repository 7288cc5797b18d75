package gitlab

const (
	maxNesting = 11      // GitLab's limit for extends, and more than its limit for !reference
	maxSteps   = 100_000 // anchors can multiply a short list beyond any size
)

// resolver follows extends and !reference in a merged configuration. What goes beyond its limits is opaque.
type resolver struct {
	root     *value
	extended map[string]*value
	steps    int
}

// job returns a top-level entry, laid over those that it extends.
func (r *resolver) job(name string) *value {
	if done, ok := r.extended[name]; ok {
		return done
	}
	if r.extended == nil {
		r.extended = map[string]*value{}
	}
	r.extended[name] = nil // an entry that extends itself inherits what is not known
	own := r.root.get(name)
	if own.is(reference) {
		own = r.follow(own)
	}
	merged := emptyMapping()
	for _, parent := range r.flatten(own.get("extends")) {
		inherited := &value{kind: mapping, fields: map[string]*value{"rules": unknown, "tags": unknown}}
		if parent.is(scalar) && r.job(parent.text).is(mapping) {
			inherited = r.job(parent.text)
		}
		merged = merge(merged, inherited, mergeDepth-1)
	}
	r.extended[name] = merge(merged, own, mergeDepth-1)
	return r.extended[name]
}

// follow returns what a !reference stands for, and any other value as it is.
func (r *resolver) follow(v *value) *value {
	for hops := 0; v.is(reference); hops++ {
		keys := v.items
		if hops > maxNesting || len(keys) == 0 || !keys[0].is(scalar) {
			return unknown
		}
		v = r.job(keys[0].text)
		for _, key := range keys[1:] {
			if !key.is(scalar) {
				return unknown
			}
			v = v.get(key.text)
		}
		if v == nil {
			return unknown
		}
	}
	return v
}

// flatten returns the items of a list and of the lists in it. A single value counts as a list of one.
func (r *resolver) flatten(v *value) []*value { return r.appendItems(nil, v, 0) }

func (r *resolver) appendItems(items []*value, v *value, depth int) []*value {
	r.steps++
	v = r.follow(v)
	switch {
	case v == nil:
		return items
	case !v.is(list):
		return append(items, v)
	case depth > maxNesting || r.steps > maxSteps:
		return append(items, unknown)
	}
	for _, item := range v.items {
		items = r.appendItems(items, item, depth+1)
	}
	return items
}
