package discover

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Owner is a tool that writes a committed file again, and so would undo an edit of it.
type Owner struct {
	Tool     string
	Command  string      // the one that writes the file
	Vendored bool        // the file is a copy from another repository, and is not generated
	Lines    []diag.Span // of the tool's own files, the likeliest first; none if they were not found
}

// ownerTool is a tool whose output is ordinary roots, and whose own files decide a part of them.
type ownerTool struct {
	// owner returns the tool as the owner of a file, or nil. written is the string in it that is to change, or "".
	owner func(t *toolFiles, file, written string) *Owner
	// pins returns the constraints that the tool puts into the root in a folder before init. It may be nil.
	pins func(t *toolFiles, dir string) []Pin
}

// ownerTools has a row for each such tool. Unlike [recognisers], it is read only where an edit is planned.
var ownerTools = []ownerTool{
	{owner: terramateOwner},
	{owner: atmosVendorOwner},
	{owner: atmosPinOwner, pins: atmosPins},
}

// OwnerOf returns the tool that writes a file, or nil. written is the string in the file that is to change, or "".
func (f *Finder) OwnerOf(file, written string) *Owner {
	for _, tool := range ownerTools {
		if owner := tool.owner(f.toolFiles(), file, written); owner != nil {
			return owner
		}
	}
	return nil
}

// toolFiles returns the reader of the tools' own files.
func (f *Finder) toolFiles() *toolFiles {
	return &toolFiles{f.ws, f.LeadsToPrivate, &f.generators.tools}
}

// toolFiles reads the own files of the [ownerTools], each once.
type toolFiles struct {
	ws        *workspace.Workspace
	isPrivate func(file string) bool
	*toolCache
}

// toolCache holds what has been read of the tools' own files.
type toolCache struct {
	terramate once.Map[string, []*terramateFile] // by folder, with what that imports
	projects  once.Map[string, *atmosProject]    // by the folder of atmos.yaml
	vendored  once.Map[string, []vendoredCopy]   // by the folder of the manifests
	stacks    once.Map[string, []*atmosStack]    // by the folder of all stacks
}

// upward returns a folder and those above it in its repository, the nearest first.
func (t *toolFiles) upward(dir string) []string {
	return slices.Collect(workspace.Upward(dir, t.ws.Top(dir)))
}

// read returns the content of a file, or nil if it cannot be read or is private.
func (t *toolFiles) read(name string) []byte {
	if !t.ws.Has(path.Dir(name), path.Base(name)) || t.isPrivate(name) {
		return nil
	}
	src, _ := t.ws.Read(name) // a file that cannot be read is the tool's to complain of
	return syntax.Normalize(src)
}

// maxWildcards limits a pattern, since each brace or ** multiplies the work of matching it.
const maxWildcards = 6

// matchesGlob reports whether a name fits a pattern, in which ** stands for any folders.
func matchesGlob(pattern, name string) bool {
	if strings.Count(pattern, "{")+strings.Count(pattern, "**") > maxWildcards {
		return false
	}
	matched, _ := doublestar.Match(pattern, name) // a malformed pattern matches nothing
	return matched
}

// glob returns the files that fit a pattern, which starts at a folder. It stays inside that folder's repository.
func (t *toolFiles) glob(dir, pattern string) (files []string) {
	base, tail := doublestar.SplitPattern(pattern)
	base = path.Join(dir, base)
	if !workspace.Within(t.ws.Top(dir), base) {
		return nil
	}
	isDeep := strings.Contains(tail, "/") || strings.Contains(tail, "**")
	_ = fs.WalkDir(t.ws.Tree, base, func(name string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil: // the folder is not there
		case entry.IsDir() && name != base && (!isDeep || filename.IsSkipped(entry.Name())):
			return fs.SkipDir
		case !entry.IsDir() && matchesGlob(tail, workspace.Rel(base, name)):
			files = append(files, name)
		}
		return nil
	})
	return files
}

// followImports visits some files and all that they import, each once. visit returns the imports of one.
func followImports(files []string, visit func(file string) (imports []string)) {
	seen := map[string]bool{}
	for i := 0; i < len(files); i++ {
		if !seen[files[i]] {
			seen[files[i]] = true
			files = append(files, visit(files[i])...)
		}
	}
}
