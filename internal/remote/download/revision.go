package download

import (
	"cmp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/remote/git"
)

// revision is what a source asks of a repository.
type revision struct {
	ref        string // empty for the default branch
	depth      int
	byCheckout bool // see [Caller.runsCheckout]
}

// resolve returns the commit that the engine would check out, or "" if only the history can tell.
func (v revision) resolve(refs *git.Refs) (string, error) {
	switch {
	case strings.HasPrefix(v.ref, "-"):
		return "", diag.Unanswered.Errorf("name a tag, a branch or a commit",
			"a ref that starts with - is not safe to give to git")
	case v.depth > 0:
		if commit := refs.BranchOrTag(cmp.Or(v.ref, refs.Default, "master")); commit != "" {
			return commit, nil
		}
		if refs.Resolve(v.ref) == "" && !git.MayBeCommit(v.ref) {
			return "", errNoRef
		}
		return "", &diag.Diagnostic{
			Kind:    diag.Unavailable,
			Message: "with depth, init takes only the plain name of a branch or a tag for ref",
			Hint:    "remove depth from the source",
		}
	case v.ref == "", v.byCheckout && v.ref == refs.Default:
		return refs.Head, nil
	}
	return refs.Resolve(v.ref), nil
}

// pin returns what the engine takes the ref for, given the commit that it has led to, or "" if it is none of these.
func (v revision) pin(refs *git.Refs, commit string) source.Pin {
	_, tag := source.SplitRef(v.ref)
	branchWins := v.depth > 0 || v.byCheckout && v.ref == refs.Default // over a tag of the same name
	switch isBranch := refs.Branches[v.ref] != ""; {
	case refs.Tags[tag] != "" && (!isBranch || !branchWins):
		return source.Tag
	case isBranch:
		return source.Branch
	case git.MayBeCommit(v.ref) && strings.HasPrefix(commit, strings.ToLower(v.ref)):
		return source.Commit
	}
	return ""
}

var errNoRef = &diag.Diagnostic{
	Kind:    diag.Unavailable,
	Message: "a clone of the repository has no such ref",
	Hint:    "name a tag, a branch, or a commit that one of those leads to",
}
