package modules

import (
	"bytes"
	"cmp"
	"io/fs"
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/digest"
)

// inventory tells a module that has changed from one that has written into its own folder, as archive_file makes many do.
type inventory struct {
	configuration string // a hash of those files alone
	files         int
}

var configurationFile = regexp.MustCompile(`\.(tf|tofu)(\.json)?$`)

// inventory leaves out what it cannot read, and so differs from one that was taken in full.
func (l *Loader) inventory(dir string) inventory {
	return l.inventories.Get(dir, func() (found inventory) {
		var sum digest.Sum
		_ = fs.WalkDir(l.tree, dir, func(name string, entry fs.DirEntry, _ error) error {
			hidden := name != dir && strings.HasPrefix(entry.Name(), ".")
			switch {
			case hidden && entry.IsDir():
				return fs.SkipDir
			case hidden || name == dir || !entry.Type().IsRegular():
				return nil
			}
			if found.files++; !configurationFile.MatchString(name) {
				return nil
			}
			content, _ := l.tree.Read(name)
			return sum.Add(workspace.Rel(dir, name), bytes.NewReader(content))
		})
		found.configuration = string(sum.Module())
		return found
	})
}

// grewFrom reports whether files were added to a recorded module, and its configuration is as it was.
func (i inventory) grewFrom(r *lockRecord) bool {
	return i.files > r.Files && i.configuration == cmp.Or(r.ConfigHash, r.Hash)
}

// digest gives a module that cannot be read a hash that no record has.
func (l *Loader) digest(dir string) string {
	return l.digests.Get(dir, func() string {
		sum, _ := digest.Dir(l.tree, dir)
		return string(sum)
	})
}
