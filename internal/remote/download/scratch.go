package download

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// scratch is the folder that holds the clones of a run. Its zero value is ready, and makes the folder on first use.
type scratch struct {
	once   sync.Once
	dir    string
	remove func()
	err    error
}

// open returns the folder.
func (s *scratch) open() (string, error) {
	s.once.Do(func() { s.dir, s.remove, s.err = safewrite.Scratch() })
	return s.dir, s.err
}

// close removes the folder. It is not made after that.
func (s *scratch) close() {
	s.once.Do(func() { s.err = fs.ErrClosed })
	if s.remove != nil {
		s.remove()
	}
}

// newRemote returns a remote with a folder of its own.
func (s *scratch) newRemote(a access) (git.Remote, error) {
	remote := git.Remote{URL: a.url, Includes: strings.FieldsFunc(a.includes, func(c rune) bool { return c == '\n' })}
	dir, err := s.open()
	if err == nil {
		remote.Scratch, err = os.MkdirTemp(dir, "")
	}
	if err == nil && a.key != "" {
		remote.KeyFile = filepath.Join(remote.Scratch, "key")
		err = writeFile(remote.KeyFile, a.key)
	}
	return remote, err
}

// writeFile writes a file that only its owner can read, with the folders above it.
func writeFile(name, content string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
}
