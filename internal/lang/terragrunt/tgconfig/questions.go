package tgconfig

import "io/fs"

// These are the questions about the files that count nothing as read. Their names are taken as they are: none is
// confined to the repository, or led to a stack's template.

// Has reports whether a folder holds a name.
func (v *View) Has(dir, name string) bool {
	return ask(v, func(s *Store) bool { return s.tree.Has(dir, name) })
}

// IsDir reports whether a name is a folder, or a link to one.
func (v *View) IsDir(name string) bool {
	return ask(v, func(s *Store) bool { return s.tree.IsDir(name) })
}

// Real returns a name with its links followed, or "" if it leads nowhere.
func (v *View) Real(name string) string {
	return ask(v, func(s *Store) string {
		target, _ := s.tree.Real(name)
		return target
	})
}

// Entries returns the names in a folder, or none if it cannot be listed.
func (v *View) Entries(dir string) []string {
	return askForNames(v, func(s *Store) (names []string) {
		listing, _ := s.tree.List(dir)
		for _, entry := range listing {
			names = append(names, entry.Name)
		}
		return names
	})
}

// Matching returns the names that fit a pattern of [fs.Glob]. A malformed pattern matches nothing.
func (v *View) Matching(pattern string) []string {
	return askForNames(v, func(s *Store) []string {
		return s.matching.Get(pattern, func() []string {
			names, _ := fs.Glob(s.tree, pattern)
			return names
		})
	})
}

// Text returns the content of a file, or "" if it cannot be read.
func (v *View) Text(name string) string {
	return ask(v, func(s *Store) string {
		return s.texts.Get(name, func() string {
			content, _ := s.tree.Read(name)
			return string(content)
		})
	})
}

// UnitFileIn is [Store.UnitFileIn].
func (v *View) UnitFileIn(dir string) string {
	return ask(v, func(s *Store) string { return s.UnitFileIn(dir) })
}

// isPrivateFile reports whether no output may quote a file, whose name must have had its links followed.
func (v *View) isPrivateFile(name string) bool {
	return ask(v, func(s *Store) bool { return s.isPrivate(name) })
}
