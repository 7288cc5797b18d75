// Package globindex finds the few globs, among many, that can match a path. It does no matching itself.
//
// A glob is filed under one element that every match must have, such as "prod" for envs/*/prod, or under an ending,
// such as ".tfvars" for *.tfvars. Only the globs that have neither are candidates for every path.
package globindex

import (
	"path"
	"slices"
	"strings"
)

// Index holds a value for each of some globs in doublestar's syntax. Its zero value is empty.
type Index[T any] struct {
	values []T
	byKey  map[string][]int // places in values
	always []int
}

// Add files a value under a glob.
func (x *Index[T]) Add(glob string, value T) {
	place := len(x.values)
	x.values = append(x.values, value)
	keys := keysOf(glob)
	if len(keys) == 0 {
		x.always = append(x.always, place)
		return
	}
	if x.byKey == nil {
		x.byKey = map[string][]int{}
	}
	// Of equally rare keys the last is taken, since fewer paths lie below it.
	slices.Reverse(keys)
	rarest := slices.MinFunc(keys, func(a, b string) int { return len(x.byKey[a]) - len(x.byKey[b]) })
	x.byKey[rarest] = append(x.byKey[rarest], place)
}

// keysOf returns the elements and the endings that every path which a glob matches has.
func keysOf(glob string) (keys []string) {
	if special := strings.IndexAny(glob, `{[\`); special >= 0 { // what follows may hide a slash
		glob = glob[:special] + "*"
	}
	for element := range strings.SplitSeq(glob, "/") {
		if strings.ContainsAny(element, "*?") {
			element = path.Ext(element)
		}
		// A dot or two say where a path starts, and are no part of the names that are asked about.
		if strings.Trim(element, ".") != "" && !strings.ContainsAny(element, "*?") {
			keys = append(keys, element)
		}
	}
	return keys
}

// Candidates returns the values, in the order of [Index.Add], whose globs may match a path or any run of its elements.
// A nil index has none.
func (x *Index[T]) Candidates(name string) []T {
	if x == nil || len(x.values) == 0 {
		return nil
	}
	places := slices.Clone(x.always)
	for element := range strings.SplitSeq(name, "/") {
		places = append(places, x.byKey[element]...)
		places = append(places, x.byKey[path.Ext(element)]...)
	}
	slices.Sort(places)
	var values []T
	for _, place := range slices.Compact(places) {
		values = append(values, x.values[place])
	}
	return values
}
