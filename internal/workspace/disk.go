package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// Disk is all the files of this machine as a file system.
// Unlike [os.DirFS] it takes names that are not UTF-8, which old checkouts hold.
type Disk struct {
	top string // of the volume that holds a name which has none
}

// DiskOf returns the disk as it is seen from an absolute path.
func DiskOf(abs string) Disk {
	return Disk{filepath.VolumeName(abs) + string(filepath.Separator)}
}

// Path turns a name into an absolute path of the operating system.
func (d Disk) Path(name string) string {
	if volume := VolumeOf(name); volume != "." {
		return filepath.Clean(volumePath(volume) + "/" + name[len(volume):])
	}
	return filepath.Clean(d.top + name)
}

// reaches reports whether a name is on a drive, or on the share that the disk is seen from. No other share is read,
// since a path in a repository could otherwise have Windows log in to any host.
func (d Disk) reaches(name string) bool {
	volume := volumePath(VolumeOf(name))
	return !strings.HasPrefix(volume, `\`) || strings.EqualFold(volume+`\`, d.top)
}

// onDisk calls an operation of package os on the path of a name.
func onDisk[T any](d Disk, name string, op func(osPath string) (T, error)) (none T, _ error) {
	if !d.reaches(name) {
		return none, fs.ErrNotExist
	}
	return op(d.Path(name))
}

// Open implements [fs.FS]. With O_NONBLOCK it never waits for a pipe's writer, and Go makes four system calls fewer.
func (d Disk) Open(name string) (fs.File, error) {
	return onDisk(d, name, func(osPath string) (fs.File, error) {
		return os.OpenFile(osPath, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	})
}

// ReadDir implements [fs.ReadDirFS]. The folder above the volumes lists nothing.
func (d Disk) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." && filepath.VolumeName(d.top) != "" {
		return nil, nil
	}
	return onDisk(d, name, os.ReadDir)
}

// Stat implements [fs.StatFS].
func (d Disk) Stat(name string) (fs.FileInfo, error) { return onDisk(d, name, os.Stat) }

// Lstat implements [fs.ReadLinkFS].
func (d Disk) Lstat(name string) (fs.FileInfo, error) { return onDisk(d, name, os.Lstat) }

// ReadLink implements [fs.ReadLinkFS].
func (d Disk) ReadLink(name string) (string, error) { return onDisk(d, name, os.Readlink) }
