package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Includes are the config files that the user's git reads only for repositories in certain folders, as with includeIf
// "gitdir:~/work/". They may hold the login for init's clones, which lie below the root module. lockaudit clones into a
// temporary folder, so it has to pass them to git itself.
type Includes []include

type include struct {
	pattern, file string
	ignoreCase    bool
}

var includeKey = lazyregexp.New(`(?s)^includeif\.gitdir(/i)?:(.+)\.path$`)

// ReadIncludes returns the conditional includes of the user's and the system's config. scratch is a folder outside any
// repository, in which git is run.
func ReadIncludes(ctx context.Context, scratch string) Includes {
	// git fails if there are none, and a broken config is reported by the next command.
	listed, _ := Remote{Scratch: scratch}.Run(ctx, ".",
		"config", "--includes", "--show-origin", "--null", "--get-regexp", `^includeif\.gitdir`)
	var includes Includes
	for pair := range slices.Chunk(strings.Split(listed, "\x00"), 2) {
		key, file, _ := strings.Cut(pair[len(pair)-1], "\n")
		if match := includeKey.FindStringSubmatch(key); match != nil {
			configDir := filepath.Dir(strings.TrimPrefix(pair[0], "file:"))
			file = expandHome(file)
			if !filepath.IsAbs(file) {
				file = filepath.Join(configDir, file)
			}
			includes = append(includes, include{folderPattern(match[2], configDir), file, match[1] != ""})
		}
	}
	return includes
}

// expandHome replaces a leading ~/ with the user's home folder.
func expandHome(name string) string {
	home, _ := os.UserHomeDir()
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.ToSlash(home) + "/" + rest
	}
	return name
}

// folderPattern completes a gitdir pattern as git-config(1) describes. configDir holds the file that has the pattern.
func folderPattern(pattern, configDir string) string {
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	pattern = expandHome(pattern)
	switch {
	case strings.HasPrefix(pattern, "./"):
		return path.Join(filepath.ToSlash(configDir), pattern)
	case !path.IsAbs(pattern) && !filepath.IsAbs(pattern):
		return "**/" + pattern
	}
	return pattern
}

// For returns the files that git reads for a clone at a path below dir. Only dir has to exist.
func (all Includes) For(dir, clone string) (files []string) {
	if len(all) == 0 {
		return nil
	}
	resolved, _ := filepath.EvalSymlinks(dir) // git tries the path both ways
	for _, in := range all {
		if in.matches(filepath.Join(dir, clone, ".git")) || in.matches(filepath.Join(resolved, clone, ".git")) {
			files = append(files, in.file)
		}
	}
	return files
}

func (in include) matches(gitDir string) bool {
	pattern, name := in.pattern, filepath.ToSlash(gitDir)
	if in.ignoreCase {
		pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	}
	matched, _ := doublestar.Match(pattern, name) // a bad pattern matches nothing
	return matched
}
