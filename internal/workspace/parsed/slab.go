package parsed

import (
	"strings"
	"sync"
)

// slab keeps many short strings in few objects. The collector visits every object in every cycle, and a first audit has many cycles.
type slab struct {
	mu    sync.Mutex
	block strings.Builder
}

func (s *slab) keep(text string) string {
	const blockSize = 256 << 10
	if text == "" || len(text) > blockSize/8 {
		return text
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.block.Len()+len(text) > s.block.Cap() {
		s.block.Reset()
		s.block.Grow(blockSize)
	}
	s.block.WriteString(text)
	return s.block.String()[s.block.Len()-len(text):]
}
