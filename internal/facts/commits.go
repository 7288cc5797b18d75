package facts

// CommitTag is the tag by which a call gives its commit. A commit of a monorepo has one for each module.
type CommitTag struct{ origin, commit, tag string }

// CommitTags are those of some calls.
type CommitTags []CommitTag

// TagsOf returns the tags of the calls that are on a commit. It may read their comments.
func TagsOf(calls []Call) (tags CommitTags) {
	for _, call := range calls {
		if commit, tag := call.Commit(); tag != "" {
			tags = append(tags, CommitTag{call.Source.Origin(), commit, tag})
		}
	}
	return tags
}

// Of returns the tag that the calls to a module give a commit. It is "" if they give none, or disagree.
func (tags CommitTags) Of(origin, commit string) (agreed string) {
	for _, t := range tags {
		switch {
		case t.commit != commit || t.origin != origin:
		case agreed != "" && agreed != t.tag:
			return ""
		default:
			agreed = t.tag
		}
	}
	return agreed
}
