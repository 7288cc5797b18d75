package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
)

// Sizes returns the size of each object that the clone at dir holds.
func Sizes(ctx context.Context, dir string, objects []string) (map[string]int64, error) {
	cmd := Command(ctx, dir, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	cmd.Stdin = strings.NewReader(strings.Join(objects, "\n"))
	listed, err := Output(cmd)
	sizes := map[string]int64{}
	for line := range strings.SplitSeq(listed, "\n") {
		object, written, _ := strings.Cut(line, " ")
		if size, err := strconv.ParseInt(written, 10, 64); err == nil {
			sizes[object] = size
		}
	}
	return sizes, err
}

// Reader returns a function that reads objects through one git process.
// The process starts at the first read and runs until ctx ends, so the caller must cancel ctx.
func Reader(ctx context.Context, dir string) func(object string) ([]byte, error) {
	start := sync.OnceValues(func() (*batch, error) { return startBatch(ctx, dir) })
	return func(object string) ([]byte, error) {
		b, err := start()
		if err != nil {
			return nil, err
		}
		return b.read(object)
	}
}

type batch struct {
	sync.Mutex
	questions io.Writer
	answers   *bufio.Reader
}

func startBatch(ctx context.Context, dir string) (*batch, error) {
	cmd := Command(ctx, dir, "cat-file", "--batch=%(objectsize)")
	questions, errIn := cmd.StdinPipe()
	answers, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = cmd.Wait() }) // the error only says that git was killed
	return &batch{questions: questions, answers: bufio.NewReader(answers)}, nil
}

func (b *batch) read(object string) ([]byte, error) {
	b.Lock()
	defer b.Unlock()
	if _, err := fmt.Fprintln(b.questions, object); err != nil {
		return nil, err
	}
	heading, _ := b.answers.ReadString('\n')
	size, err := strconv.Atoi(strings.TrimSpace(heading))
	if err != nil {
		return nil, fmt.Errorf("git cannot read the object %s", object)
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(b.answers, content)
	return content[:size], err
}
