package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/render"
)

// MergeBase returns the commit at which HEAD branched off from a revision. Its errors say what to run or pass instead.
func MergeBase(ctx context.Context, dir, revision string) (string, error) {
	shallow, err := Run(ctx, dir, "rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}
	if _, err := commitOf(ctx, dir, "HEAD"); err != nil && revision == "HEAD" {
		return Run(ctx, dir, "hash-object", "-t", "tree", "--stdin") // before the first commit, everything is new
	}
	commit, err := commitOf(ctx, dir, revision)
	if err != nil {
		return "", errors.New("git knows no such revision: " + fetchAdvice(ctx, dir, revision, shallow == "true"))
	}
	base, err := Run(ctx, dir, "merge-base", commit, "HEAD")
	switch {
	case err == nil:
		return base, nil
	case shallow == "true":
		const advice = "run git fetch --unshallow" + fetchDepthHint
		return "", errors.New("the clone is shallow, and ends before the merge base: " + advice)
	}
	return "", errors.New("it shares no history with HEAD: name the branch that this one is to be merged into")
}

const fetchDepthHint = " (in GitHub Actions, give checkout fetch-depth: 0)"

// commitOf returns the ID of the commit that a revision names.
func commitOf(ctx context.Context, dir, revision string) (string, error) {
	return Run(ctx, dir, "rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
}

// fetchAdvice says how to get a revision that the clone does not know, or what to pass in its place.
func fetchAdvice(ctx context.Context, dir, revision string, shallow bool) string {
	if start, _, isRange := strings.Cut(revision, ".."); isRange {
		return "name one revision and no range, as in --base " + render.ShellWord(start)
	}
	if strings.Trim(revision, "0") == "" {
		return "a forge gives this for a new branch, so name the branch that it is to be merged into"
	}
	if _, err := commitOf(ctx, dir, "origin/"+revision); err == nil {
		return "pass --base " + render.ShellWord("origin/"+revision)
	}
	fetch, remark := "run git fetch ", ""
	if shallow {
		fetch, remark = "the clone is shallow, so run git fetch --unshallow ", fetchDepthHint
	}
	switch branch, remote := strings.CutPrefix(revision, "origin/"); {
	case strings.ContainsAny(revision, "~^@:") || strings.HasPrefix(revision, "-"):
		return fetch + "origin" + remark
	case remote:
		return fetch + "origin " + render.ShellWord(branch+":refs/remotes/"+revision) + remark
	case strings.Trim(revision, "0123456789abcdef") == "":
		return fetch + "origin " + revision + remark
	}
	return fetch + "origin " + render.ShellWord(revision+":"+revision) + remark
}

// NotFetched is the error for a commit whose files a partial clone has left on the server.
func NotFetched(commit string) error {
	const advice = "run git diff --shortstat %.12s, which fetches them"
	return fmt.Errorf("this partial clone lacks files of the merge base: "+advice, commit)
}

// isPartial reports whether the repository is a partial clone, which fetches objects on demand.
func isPartial(ctx context.Context, dir string) bool {
	_, err := Run(ctx, dir, "config", "--get-regexp", `^remote\..*\.promisor$`, "true")
	return err == nil
}

// Difference is a path that may differ between a commit and the working tree.
type Difference struct {
	Name   string // relative to the repository's top folder, with slashes
	Object string // the ID of the commit's object at that path, or empty if the commit has none
	Type   fs.FileMode
}

// fileTypes maps git's modes to file types. The only folder that git lists as one entry is a submodule.
var fileTypes = map[string]fs.FileMode{"120000": fs.ModeSymlink, "160000": fs.ModeDir}

// Differences compares a commit with the working tree at top. Ignored files are left out.
func Differences(ctx context.Context, top, commit string) ([]Difference, error) {
	args, err := withoutFilters(ctx, top)
	if err != nil {
		return nil, err
	}
	args = append(args, "diff-index", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=dirty")
	listed, err := Run(ctx, top, append(args, commit, "--")...)
	if err != nil && isPartial(ctx, top) {
		return nil, fmt.Errorf("%w (git says: %w)", NotFetched(commit), err) // the clone was made without tree objects
	} else if err != nil {
		return nil, err
	}
	var differences []Difference
	unread := map[string]bool{} // git has not read these files, whose time or size is not the one in its index
	for fields := strings.Split(listed, "\x00"); len(fields) >= 2; fields = fields[2:] {
		var oldMode, newMode, object, newObject string
		if _, err := fmt.Sscanf(fields[0], ":%s %s %s %s", &oldMode, &newMode, &object, &newObject); err != nil {
			return nil, fmt.Errorf("git diff-index printed %q", fields[0])
		}
		if strings.Trim(object, "0") == "" {
			object = ""
		}
		if oldMode == newMode && strings.Trim(newObject, "0") == "" {
			unread[fields[1]] = true
		}
		differences = append(differences, Difference{fields[1], object, fileTypes[oldMode]})
	}
	if len(unread) > 0 {
		edited, err := editedSince(ctx, top, commit)
		if err != nil {
			return nil, err
		}
		differences = slices.DeleteFunc(differences, func(d Difference) bool {
			return unread[d.Name] && !edited[d.Name]
		})
	}
	untracked, err := Run(ctx, top,
		"ls-files", "-z", "--others", "--exclude-standard", "--exclude=.terraform/", "--exclude=.terragrunt-cache/")
	for name := range strings.SplitSeq(untracked, "\x00") {
		if name != "" {
			differences = append(differences, Difference{Name: strings.TrimSuffix(name, "/")})
		}
	}
	return differences, err
}

// editedSince returns the files that differ between a commit and the index, or between HEAD and the working tree.
// Unlike diff-index, git status reads a file whose time has changed, as every file's has in a copied workspace.
func editedSince(ctx context.Context, top, commit string) (map[string]bool, error) {
	staged, errStaged := Run(ctx, top, "diff-index", "--cached", "-z", "--name-only", "--no-renames", commit, "--")
	changes, err := Changes(ctx, top)
	edited := map[string]bool{}
	for name := range strings.SplitSeq(staged, "\x00") {
		edited[name] = true
	}
	for _, c := range changes {
		edited[c.Name] = true
	}
	return edited, cmp.Or(errStaged, err)
}
