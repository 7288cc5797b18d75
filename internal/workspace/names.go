package workspace

import (
	"iter"
	"path"
	"path/filepath"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Name turns an absolute path of the operating system into a name on the [Disk].
func Name(abs string) string {
	volume := filepath.VolumeName(abs)
	name := filepath.ToSlash(abs[len(volume):])
	return path.Join(".", volumeElement(volume), strings.TrimLeft(path.Clean(name), "/"))
}

// Join resolves a path of the operating system, absolute or not, against the folder dir.
func Join(dir, osPath string) string {
	if !isAbs(osPath) {
		return path.Join(dir, filepath.ToSlash(osPath))
	}
	name := Name(osPath)
	if VolumeOf(name) == "." { // it starts at the top of whichever drive dir is on
		return path.Join(VolumeOf(dir), name)
	}
	return name
}

func isAbs(osPath string) bool {
	return filepath.IsAbs(osPath) || strings.HasPrefix(filepath.ToSlash(osPath), "/")
}

// Within reports whether name is dir or lies below it.
func Within(dir, name string) bool {
	rest, ok := strings.CutPrefix(name, dir)
	return dir == "." || ok && (rest == "" || rest[0] == '/')
}

// InGitDir reports whether a name below top lies in git's own folder, where CI keeps its token.
func InGitDir(top, name string) bool {
	for part := range strings.SplitSeq(Rel(top, name), "/") {
		if strings.EqualFold(part, filename.GitDir) {
			return true
		}
	}
	return false
}

// Rel returns the relative path from dir to name. No such path leads to another drive, so there it is the absolute one.
func Rel(dir, name string) string {
	up := ""
	for !Within(dir, name) {
		dir, up = path.Dir(dir), up+"../"
	}
	if dir == "." && up != "" && VolumeOf(name) != "." {
		return filepath.ToSlash(Disk{}.Path(name))
	}
	if dir != "." {
		name = strings.TrimPrefix(name[len(dir):], "/")
	}
	return path.Clean(up + name)
}

// Upward yields dir and its parents, as far as top, or to the very top if dir is outside it.
func Upward(dir, top string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(dir) || dir == top || dir == "." {
			return
		}
		for d := path.Dir(dir); yield(d) && d != top && d != "."; {
			d = parent(d)
		}
	}
}

// parent is [path.Dir] for a clean name, which it does not go through again.
func parent(name string) string {
	if i := strings.LastIndexByte(name, '/'); i > 0 {
		return name[:i]
	}
	return "."
}
