package change

import (
	"errors"
	"fmt"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/dependency"
	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/modules"
)

// Select edits a call so that it asks for another version, or for git another ref. It fails with an error of package
// edit if the string cannot be changed.
func (d *Draft) Select(call *modules.Call, to string) error {
	from, at := dependency.Selector(call)
	earlier := slices.DeleteFunc(d.callFiles, func(file string) bool { return file == at.Filename })
	d.callFiles = slices.Insert(earlier, 0, at.Filename)
	switch {
	case from == to:
		return nil
	case call.Source.Computed(): // it may be another module in each root that reads the line
		return edit.ErrComputed
	case call.Source.Kind.HasTags():
		return d.setParameter(at, "ref", from, to)
	case call.VersionInSource:
		return d.setParameter(at, "version", from, to)
	case from == "" && call.Version.Pos.IsValid():
		return d.Files.ReplaceNull(call.Version.Pos, to)
	case from == "":
		return d.Files.AddVersion(at, to)
	default:
		return d.Files.ReplaceString(at, from, to)
	}
}

// setParameter changes the value of one parameter in a source, or adds the parameter if from is "".
func (d *Draft) setParameter(at diag.Span, name, from, to string) error {
	return d.Files.SetParameter(at, edit.Parameter{Name: name, Value: from}, edit.Parameter{Name: name, Value: to})
}

// SelectCommit edits a git call so that it asks for a commit. If there is a tag, it goes into a comment, in place of an
// earlier tag. It removes any depth, with which init takes only a branch or a tag.
func (d *Draft) SelectCommit(call *modules.Call, commit, earlierTag, tag string) (err error) {
	switch s := call.Source.Parsed(); {
	case s.Parameter("depth") == "" || call.Source.Computed():
		err = d.Select(call, commit)
	case s.Parameter("ref") == "":
		depth := edit.Parameter{Name: "depth", Value: s.Parameter("depth")}
		err = d.Files.SetParameter(call.Pos, depth, edit.Parameter{Name: "ref", Value: commit})
	default:
		if err = d.Select(call, commit); err == nil {
			err = d.Files.DropParameter(call.Pos, "depth")
		}
	}
	if err == nil && tag != "" {
		d.Files.CommentTag(call.Pos, earlierTag, tag)
	}
	return err
}

// ManualRemedy returns the remedy for a string that package edit could not change. written is what it should become.
func ManualRemedy(err error, written string) string {
	switch {
	case errors.Is(err, edit.ErrOutside):
		return fmt.Sprintf("write %q there, in the repository that holds it, and run this again", written)
	case errors.Is(err, edit.ErrGenerated) || errors.Is(err, edit.ErrIgnored):
		return fmt.Sprintf("write %q in what the file is generated from, generate it, and run this again", written)
	}
	return fmt.Sprintf("change it by hand so that it gives %q, and run this again", written)
}
