package workspace

import (
	"io/fs"
	"os"
	"path/filepath"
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

// Open implements [fs.FS]. With O_NONBLOCK it never waits for a pipe's writer, and Go makes four system calls fewer.
func (d Disk) Open(name string) (fs.File, error) {
	return os.OpenFile(d.Path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// ReadDir implements [fs.ReadDirFS]. The folder above the volumes lists nothing.
func (d Disk) ReadDir(name string) ([]fs.DirEntry, error) {
	if name == "." && filepath.VolumeName(d.top) != "" {
		return nil, nil
	}
	return os.ReadDir(d.Path(name))
}

// Stat implements [fs.StatFS].
func (d Disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.Path(name)) }

// Lstat implements [fs.ReadLinkFS].
func (d Disk) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(d.Path(name)) }

// ReadLink implements [fs.ReadLinkFS].
func (d Disk) ReadLink(name string) (string, error) { return os.Readlink(d.Path(name)) }
