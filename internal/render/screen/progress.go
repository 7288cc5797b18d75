package screen

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

const (
	width    = 24
	interval = 100 * time.Millisecond
)

// Progress is a one-line progress bar. It is safe for concurrent use, and a nil one draws nothing.
type Progress struct {
	terminal io.Writer

	mu          sync.Mutex
	label       string
	done, total int
	bytes       int64
	drawn       time.Time
}

// NewProgress returns a bar that draws on terminal.
func NewProgress(terminal io.Writer) *Progress { return &Progress{terminal: terminal} }

// Begin starts a stage of total steps.
func (b *Progress) Begin(label string, total int) {
	b.update(func() { b.label, b.done, b.total, b.drawn = label, 0, total, time.Time{} })
}

// Step counts one step as done.
func (b *Progress) Step() { b.update(func() { b.done++ }) }

// Write counts downloaded bytes, which keeps the line alive during one long step.
func (b *Progress) Write(p []byte) (int, error) {
	b.update(func() { b.bytes += int64(len(p)) })
	return len(p), nil
}

// End wipes the line.
func (b *Progress) End() {
	b.update(func() {
		if b.total > 0 {
			_, _ = io.WriteString(b.terminal, "\r\x1b[K") // progress is not worth failing for
		}
		b.total = 0
	})
}

// update makes a change under the lock, and redraws the bar unless it was drawn a moment ago.
func (b *Progress) update(change func()) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	if b.total == 0 || time.Since(b.drawn) < interval {
		return
	}
	b.drawn = time.Now()
	filled := width * min(b.done, b.total) / b.total
	bar := strings.Repeat("=", filled) + strings.Repeat(" ", width-filled)
	line := fmt.Sprintf("%s [%s] %d/%d", b.label, bar, b.done, b.total)
	if b.bytes >= 1e6 {
		line += fmt.Sprintf(", %d MB", b.bytes/1e6)
	}
	_, _ = io.WriteString(b.terminal, "\r"+line+"\x1b[K")
}
