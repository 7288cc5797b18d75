package git

import (
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
)

// Refs is what a clone of a repository would get. Other refs, such as those of pull requests, are left out.
type Refs struct {
	Branches, Tags map[string]string // commits by name; for an annotated tag, the commit that it points to
	From           string            // see [Remote.EffectiveURL]

	// These two are set only if [Remote.Refs] was asked for them.
	Default string // the branch that a clone checks out, or "" if the server names none
	Head    string // the commit that a clone checks out, or ""

	names map[string]Name // by commit; zero for one that has only a tag which a branch hides
}

// Name is a branch or a tag.
type Name struct {
	Short string // as git clone --branch takes it
	Full  string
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
	refs.nameCommits()
	return refs
}

// nameCommits gives each commit of a branch or a tag one name. It prefers a tag, which seldom moves.
func (r *Refs) nameCommits() {
	r.names = map[string]Name{}
	for branch, commit := range r.Branches {
		r.names[commit] = Name{branch, "refs/heads/" + branch}
	}
	for tag, commit := range r.Tags {
		name := r.names[commit]
		if r.BranchOrTag(tag) == commit {
			name = Name{tag, "refs/tags/" + tag}
		}
		r.names[commit] = name
	}
}

var commitID = lazyregexp.New(`^[0-9a-fA-F]{4,64}$`)

// MayBeCommit reports whether a ref has the form of a commit's ID, whole or abbreviated.
func MayBeCommit(ref string) bool { return commitID.MatchString(ref) }

// ObjectFormat returns the hash function whose results are as long as a ref, or "" if that is no commit's whole ID.
func ObjectFormat(ref string) string {
	if !MayBeCommit(ref) {
		return ""
	}
	return map[int]string{40: "sha1", 64: "sha256"}[len(ref)]
}

// DependsOnHead reports whether the meaning of a ref may depend on which branch is the default one.
func (r *Refs) DependsOnHead(ref string) bool {
	isAmbiguous := r.Branches[ref] != "" && r.Tags[ref] != ""
	mayNameIt := ref == "@" || strings.Contains(ref, "HEAD") || strings.Contains(ref, "heads/")
	return isAmbiguous || mayNameIt || !MayBeCommit(ref) && r.Resolve(ref) == ""
}

// Resolve returns the commit that a ref names in a new clone, where a branch counts under its own name too. It returns
// "" for any other ref than a branch, a tag or the commit of one, which may still name something in the history.
func (r *Refs) Resolve(ref string) string {
	if ref == "@" {
		return r.Head
	}
	// This is the order in which git tries a name.
	for _, prefix := range []string{"", "refs/", "refs/tags/", "refs/heads/", "refs/remotes/", "refs/remotes/origin/"} {
		if commit := r.lookUpInClone(prefix + ref); commit != "" {
			return commit
		}
	}
	if !MayBeCommit(ref) {
		return ""
	}
	start := strings.ToLower(ref)
	if r.IsTip(start) {
		return start
	}
	var tips []string
	for commit := range r.names {
		if strings.HasPrefix(commit, start) {
			tips = append(tips, commit)
		}
	}
	if len(tips) == 1 {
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

// IsTip reports whether a branch or a tag is at a commit.
func (r *Refs) IsTip(commit string) bool {
	_, listed := r.names[commit]
	return listed
}

// BranchOrTag returns the commit that git clone --branch takes for a name, or "". A branch wins over a tag.
func (r *Refs) BranchOrTag(name string) string {
	if commit, ok := r.Branches[name]; ok {
		return commit
	}
	return r.Tags[name]
}

// NameOf returns a name for which [Refs.BranchOrTag] gives a commit, and reports whether there is one.
func (r *Refs) NameOf(commit string) (Name, bool) {
	name := r.names[commit]
	return name, name != Name{}
}
