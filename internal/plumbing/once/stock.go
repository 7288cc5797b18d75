// Package stock lets short-lived values use the memory of earlier ones, since reading many files makes millions of
// them.
package once

// Pool hands out values, which may hold what their last user has left in them. Its zero value is ready to use.
// It is not safe for concurrent use.
type Pool[T any] struct {
	all  []*T
	used int
}

// Next returns a value that is not in use.
func (s *Pool[T]) Next() *T {
	if s.used == len(s.all) {
		s.all = append(s.all, new(T))
	}
	s.used++
	return s.all[s.used-1]
}

// Put returns a copy of a value.
func (s *Pool[T]) Put(value T) *T {
	next := s.Next()
	*next = value
	return next
}

// Reset takes back every value. Nothing may use one afterwards.
func (s *Pool[T]) Reset() { s.used = 0 }
