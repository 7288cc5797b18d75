package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
)

// snapshotFiles returns the arguments with each folder replaced by the JSON files below it. It looks in subfolders,
// since CI systems unpack each artifact into one.
func snapshotFiles(args []string) ([]string, error) {
	var files []string
	for _, arg := range args {
		if info, err := os.Stat(arg); err != nil || !info.IsDir() {
			files = append(files, arg) // reading it will say what is wrong
			continue
		}
		below, err := jsonFilesBelow(arg)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", arg, err)
		}
		files = append(files, below...)
	}
	return files, nil
}

// jsonFilesBelow returns the .json files below a folder, and fails if there are none. It passes over hidden files and
// folders, such as the ._ files in an archive from macOS.
func jsonFilesBelow(dir string) ([]string, error) {
	var files []string
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && strings.EqualFold(path.Ext(name), ".json"):
			files = append(files, filepath.Join(dir, name))
		}
		return nil
	})
	if err == nil && len(files) == 0 {
		return nil, errors.New("the folder holds no .json file")
	}
	return files, err
}

// readSnapshot reads and parses a snapshot. Its errors start with the file's name.
func readSnapshot(name string) (*snapshot.Snapshot, error) {
	src, err := os.ReadFile(name)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", name, failed.Err)
	}
	if err != nil {
		return nil, err
	}
	return snapshot.Parse(name, src)
}

// refuseOverwrite fails if one of the outputs is the snapshot with that name, which records a moment and cannot
// be made again.
func refuseOverwrite(name string, outputs []output) error {
	read, _ := os.Stat(name) // nil is the same file as no other
	for _, o := range outputs {
		if written, _ := os.Stat(o.file); os.SameFile(read, written) {
			return fmt.Errorf("%s is one of the snapshots, which would be lost", o.file)
		}
	}
	return nil
}
