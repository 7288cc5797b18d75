package workspace

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// Memory is a file system that is not on the disk. Once it is filled it is safe for concurrent use. It follows only the
// links that stay inside it, but gives the target of any link, which [Tree.Real] needs.
type Memory struct {
	nodes map[string]*node
}

type node struct {
	name     string
	mode     fs.FileMode
	size     int64
	content  func() ([]byte, error) // of a file, or the target of a link
	children []string
}

// NewMemory returns an empty file system.
func NewMemory() *Memory { return &Memory{map[string]*node{".": {name: ".", mode: fs.ModeDir}}} }

// Add puts an entry at a clean name, with the folders above it. content is called only when the entry is read.
func (m *Memory) Add(name string, mode fs.FileMode, size int64, content func() ([]byte, error)) {
	old, dir := m.nodes[name], path.Dir(name)
	if old == nil {
		m.Add(dir, fs.ModeDir, 0, nil)
		m.nodes[dir].children = append(m.nodes[dir].children, name)
	}
	if old == nil || !old.IsDir() {
		m.nodes[name] = &node{name: path.Base(name), mode: mode.Type(), size: size, content: content}
	}
}

// Put is [Memory.Add] for content that is at hand.
func (m *Memory) Put(name string, mode fs.FileMode, content []byte) {
	m.Add(name, mode, int64(len(content)), func() ([]byte, error) { return content, nil })
}

// find returns the node of a name. It follows the links on the way there, and with follow, the name itself too.
func (m *Memory) find(name string, follow bool) (*node, error) {
	if n := m.nodes[name]; n != nil && (!follow || n.mode != fs.ModeSymlink) {
		return n, nil
	}
	dir, last := name, ""
	if !follow {
		dir, last = path.Split(name)
	}
	resolved, err := followLinks(".", dir, m.link)
	if n := m.nodes[path.Join(resolved, last)]; err == nil && n != nil {
		return n, nil
	}
	return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
}

// link returns where name points, or "" if it is no link. A link that leads out counts as missing.
func (m *Memory) link(name string) (string, error) {
	n := m.nodes[name]
	if n == nil {
		return "", fs.ErrNotExist
	}
	if n.mode != fs.ModeSymlink {
		return "", nil
	}
	target, err := n.content()
	if LinkEscapes(name, string(target)) {
		return "", fs.ErrNotExist
	}
	return string(target), err
}

// LinkEscapes reports whether the link at name points out of the file system that holds it.
func LinkEscapes(name, target string) bool {
	return isAbs(target) || !fs.ValidPath(path.Join(path.Dir(name), strings.ReplaceAll(target, `\`, "/")))
}

// Open implements [fs.FS].
func (m *Memory) Open(name string) (fs.File, error) {
	n, err := m.find(name, true)
	var content []byte
	if err == nil && !n.IsDir() {
		content, err = n.content()
	}
	return openNode{n, bytes.NewReader(content)}, err
}

// ReadDir implements [fs.ReadDirFS].
func (m *Memory) ReadDir(name string) ([]fs.DirEntry, error) {
	n, err := m.find(name, true)
	if err != nil {
		return nil, err
	}
	if !n.IsDir() {
		return nil, errNotFolder
	}
	entries := make([]fs.DirEntry, len(n.children))
	for i, child := range slices.Sorted(slices.Values(n.children)) {
		entries[i] = fs.FileInfoToDirEntry(m.nodes[child])
	}
	return entries, nil
}

// Stat implements [fs.StatFS].
func (m *Memory) Stat(name string) (fs.FileInfo, error) { return m.find(name, true) }

// Lstat implements [fs.ReadLinkFS].
func (m *Memory) Lstat(name string) (fs.FileInfo, error) { return m.find(name, false) }

// ReadLink implements [fs.ReadLinkFS].
func (m *Memory) ReadLink(name string) (string, error) {
	n, err := m.find(name, false)
	if err != nil {
		return "", err
	}
	if n.mode != fs.ModeSymlink {
		return "", fs.ErrInvalid
	}
	target, err := n.content()
	return string(target), err
}

func (n *node) Name() string       { return n.name }
func (n *node) Size() int64        { return n.size }
func (n *node) Mode() fs.FileMode  { return n.mode }
func (n *node) ModTime() time.Time { return time.Time{} }
func (n *node) IsDir() bool        { return n.mode.IsDir() }
func (n *node) Sys() any           { return nil }

type openNode struct {
	node *node
	*bytes.Reader
}

func (f openNode) Stat() (fs.FileInfo, error) { return f.node, nil }
func (f openNode) Close() error               { return nil }
