package workspace

import "reflect"

// Shared returns the tree's one value of a type, so that packages which are handed only the tree can share a cache of it.
func Shared[T any](t *Tree, create func() T) T {
	return t.shared.Get(reflect.TypeFor[T](), func() any { return create() }).(T)
}
