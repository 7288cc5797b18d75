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
	cmd := command(ctx, dir, "cat-file", "--batch-check=%(objectname) %(objectsize)")
	cmd.Stdin = strings.NewReader(strings.Join(objects, "\n"))
	listed, err := output(cmd)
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
	start := sync.OnceValues(func() (*catFile, error) { return startCatFile(ctx, dir) })
	return func(object string) ([]byte, error) {
		c, err := start()
		if err != nil {
			return nil, err
		}
		return c.read(object)
	}
}

// catFile is a running git cat-file --batch.
type catFile struct {
	mu     sync.Mutex
	stdin  io.Writer
	stdout *bufio.Reader
}

func startCatFile(ctx context.Context, dir string) (*catFile, error) {
	cmd := command(ctx, dir, "cat-file", "--batch=%(objectsize)")
	stdin, errIn := cmd.StdinPipe()
	stdout, errOut := cmd.StdoutPipe()
	if err := errors.Join(errIn, errOut, cmd.Start()); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = cmd.Wait() }) // the error only says that git was killed
	return &catFile{stdin: stdin, stdout: bufio.NewReader(stdout)}, nil
}

func (c *catFile) read(object string) ([]byte, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, err := fmt.Fprintln(c.stdin, object); err != nil {
		return nil, err
	}
	heading, _ := c.stdout.ReadString('\n')
	size, err := strconv.Atoi(strings.TrimSpace(heading))
	if err != nil {
		return nil, fmt.Errorf("git cannot read the object %s", object)
	}
	content := make([]byte, size+len("\n"))
	_, err = io.ReadFull(c.stdout, content)
	return content[:size], err
}
