package web

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
)

// Download fetches a file of up to maxSize bytes and passes it to use, which must not keep the reader.
// The file is held on the disk, so memory does not grow with its size.
func (c *Client) Download(ctx context.Context, r Request, maxSize int64, use func(*io.SectionReader) error) error {
	defer c.downloads.Take()()
	f, remove, err := safewrite.ScratchFile()
	if err != nil {
		return TempFileError(err)
	}
	defer remove()

	disk := &spool{file: f}
	switch _, err := c.fetch(ctx, r, disk, c.fileLimits(maxSize)); {
	case disk.err != nil:
		return TempFileError(disk.err)
	case err != nil:
		return err
	}
	content, start := io.NewSectionReader(f, 0, disk.size), make([]byte, 512)
	n, _ := content.ReadAt(start, 0) // the file may be shorter
	if err := r.RejectHTML(start[:n]); err != nil {
		return err
	}
	return use(content)
}

// fileLimits returns the limits for a file of up to size bytes. They are generous: the engines set no time limit for a
// file, and a proxy may fetch and scan all of it before it answers.
func (c *Client) fileLimits(size int64) limits {
	return limits{size: size, silence: 30 * c.Timeout, total: time.Hour}
}

// Tail returns up to the last n bytes of a file. size is the file's size, or 0 if that is unknown.
// Tail fails if the server ignores the range and sends more.
func (c *Client) Tail(ctx context.Context, r Request, n, size int64) ([]byte, error) {
	defer c.requests.Take()()
	r.byteRange = fmt.Sprintf("-%d", n)
	if size > 0 {
		r.byteRange = fmt.Sprintf("%d-%d", max(0, size-n), size-1) // more servers support this form of range
	}
	var tail bytes.Buffer
	_, err := c.fetch(ctx, r, &tail, c.fileLimits(n))
	return tail.Bytes(), err
}

// spool writes to a file and remembers a failed write, so that a full disk is not blamed on the server.
type spool struct {
	file *os.File
	size int64
	err  error
}

func (s *spool) Write(p []byte) (n int, _ error) {
	n, s.err = s.file.WriteAt(p, s.size)
	s.size += int64(n)
	return n, s.err
}

func (s *spool) Reset() { s.size = 0 }

// TempFileError describes a failure to create or write the temporary file of a download.
func TempFileError(err error) *diag.Diagnostic {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return &diag.Diagnostic{
		Kind:    diag.Unwritable,
		Message: fmt.Sprintf("a download cannot be kept in %s: %v", os.TempDir(), err),
		Hint:    "make room there, or set TMPDIR",
	}
}
