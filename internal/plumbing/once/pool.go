package once

// Pool lets short-lived values reuse the memory of earlier ones, since reading many files makes millions of them.
// Its zero value is ready to use. It is not safe for concurrent use.
type Pool[T any] struct {
	all  []*T
	used int
}

// Next returns a value that is not in use. It may hold what its last user has left in it.
func (p *Pool[T]) Next() *T {
	if p.used == len(p.all) {
		p.all = append(p.all, new(T))
	}
	p.used++
	return p.all[p.used-1]
}

// Put stores a value in the pool's memory, and returns a pointer to that copy.
func (p *Pool[T]) Put(value T) *T {
	next := p.Next()
	*next = value
	return next
}

// Reset takes back every value. Nothing may use one afterwards.
func (p *Pool[T]) Reset() { p.used = 0 }
