package text

// GroupBy returns the items of each key, in the order in which the keys first appear.
func GroupBy[S ~[]T, T any, K comparable](items S, key func(T) K) []S {
	var groups []S
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i = len(groups)
			index[k] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
