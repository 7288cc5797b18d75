package git

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// Refs is what a clone of a repository would get. Other refs, such as those of pull requests, are left out.
type Refs struct {
	Default        string            // the branch that a clone checks out, or "" if the server names none
	Head           string            // the commit that a clone checks out, or ""
	Branches, Tags map[string]string // commits by name; for an annotated tag, the commit that it points to
}

// parseRefs reads the output of git ls-remote --symref.
func parseRefs(listed string) *Refs {
	refs := &Refs{Branches: map[string]string{}, Tags: map[string]string{}}
	for line := range strings.SplitSeq(listed, "\n") {
		value, name, _ := strings.Cut(line, "\t")
		if target, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
			if name == "HEAD" {
				refs.Default = strings.TrimPrefix(target, "refs/heads/")
			}
		} else if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
			refs.Branches[branch] = value
		} else if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
			refs.Tags[strings.TrimSuffix(tag, "^{}")] = value // the line of a tag's commit follows that of the tag
		} else if name == "HEAD" {
			refs.Head = value
		}
	}
	return refs
}

var commitID = regexp.MustCompile(`^[0-9a-fA-F]{4,64}$`)

// MayBeCommit reports whether a ref has the form of a commit's ID, whole or abbreviated.
func MayBeCommit(ref string) bool { return commitID.MatchString(ref) }

// Resolve returns the commit that a ref names in a new clone, where a branch counts under its own name too. It returns
// "" for any other ref than a branch, a tag or the commit of one, which may still name something in the history.
func (r *Refs) Resolve(ref string) string {
	// This is the order in which git tries a name.
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/", "refs/remotes/origin/"} {
		if commit := r.lookUpInClone(prefix + ref); commit != "" {
			return commit
		}
	}
	tips := slices.DeleteFunc(r.Commits(), func(commit string) bool {
		return !strings.HasPrefix(commit, strings.ToLower(ref))
	})
	if MayBeCommit(ref) && len(tips) == 1 {
		return tips[0]
	}
	return ""
}

// lookUpInClone returns the commit of a full ref name in a new clone, or "". Only the default branch is local there.
func (r *Refs) lookUpInClone(name string) string {
	if name == "HEAD" || name == "refs/remotes/origin/HEAD" || r.Default != "" && name == "refs/heads/"+r.Default {
		return r.Head
	}
	if tag, ok := strings.CutPrefix(name, "refs/tags/"); ok {
		return r.Tags[tag]
	}
	if branch, ok := strings.CutPrefix(name, "refs/remotes/origin/"); ok {
		return r.Branches[branch]
	}
	return ""
}

// Commits returns the commit of each branch and tag, sorted and each once.
func (r *Refs) Commits() []string {
	commits := slices.AppendSeq(slices.Collect(maps.Values(r.Branches)), maps.Values(r.Tags))
	slices.Sort(commits)
	return slices.Compact(commits)
}

// BranchOrTag returns the commit that git clone --branch takes for a name, or "". A branch wins over a tag.
func (r *Refs) BranchOrTag(name string) string {
	if commit, ok := r.Branches[name]; ok {
		return commit
	}
	return r.Tags[name]
}

// NameOf returns a name for which [Refs.BranchOrTag] gives a commit, or "". It prefers a tag, which seldom moves.
func (r *Refs) NameOf(commit string) string {
	for _, names := range []map[string]string{r.Tags, r.Branches} {
		for name := range names {
			if r.BranchOrTag(name) == commit {
				return name
			}
		}
	}
	return ""
}
