package edit

import (
	"errors"
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/modules"
)

// Select edits a call so that it asks for another version, or for git another tag, which then takes the place of the
// earlier one in the call's comments. It fails if the string cannot be changed.
func (f *Files) Select(call *modules.Call, to string) error {
	err := f.setSelector(call, to)
	if _, tag := source.SplitRef(to); err == nil && call.Tag() != "" {
		f.retag(call.Pos, retagging{from: call.Tag(), to: tag})
	}
	return err
}

// setSelector is [Files.Select] for the string alone.
func (f *Files) setSelector(call *modules.Call, to string) error {
	from, at := facts.Selector(call)
	f.CallFiles = append(f.CallFiles, at.Filename)
	switch {
	case from == to:
		return nil
	case call.Source.Computed(): // it may be another module in each root that reads the line
		return ErrComputed
	case call.Source.Kind.HasTags():
		return f.setParameter(at, "ref", from, to)
	case call.VersionInSource:
		return f.setParameter(at, "version", from, to)
	case from == "" && call.Version.Pos.IsValid():
		return f.ReplaceNull(call.Version.Pos, to)
	case from == "":
		return f.AddVersion(at, to)
	default:
		return f.ReplaceString(at, from, to)
	}
}

// setParameter changes the value of one parameter in a source, or adds the parameter if from is "".
func (f *Files) setParameter(at diag.Span, name, from, to string) error {
	return f.SetParameter(at, Parameter{Name: name, Value: from}, Parameter{Name: name, Value: to})
}

// SelectCommit edits a git call so that it asks for a commit. If there is a tag, it goes into a comment, in place of an
// earlier tag. It removes any depth, with which init takes only a branch or a tag.
func (f *Files) SelectCommit(call *modules.Call, commit, earlierTag, tag string) (err error) {
	switch s := call.Source.Parsed(); {
	case s.Parameter("depth") == "" || call.Source.Computed():
		err = f.setSelector(call, commit)
	case s.Parameter("ref") == "":
		depth := Parameter{Name: "depth", Value: s.Parameter("depth")}
		err = f.SetParameter(call.Pos, depth, Parameter{Name: "ref", Value: commit})
	default:
		if err = f.setSelector(call, commit); err == nil {
			err = f.DropParameter(call.Pos, "depth")
		}
	}
	if err == nil && tag != "" {
		move := retagging{from: earlierTag, to: tag, toCommit: commit}
		if pin, ref := call.Pin(); pin == source.Commit {
			move.fromCommit = ref
		}
		f.retag(call.Pos, move)
	}
	return err
}

// ManualRemedy returns the remedy for a string that could not be changed. written is what it should become.
func ManualRemedy(err error, written string) string {
	if owned, ok := errors.AsType[*ownedError](err); ok {
		return owned.remedy(written)
	}
	switch {
	case errors.Is(err, ErrOutside):
		return fmt.Sprintf("write %q there, in the repository that holds it, and run this again", written)
	case errors.Is(err, ErrGenerated) || errors.Is(err, ErrIgnored):
		return fmt.Sprintf("write %q in what the file is generated from, generate it, and run this again", written)
	}
	return fmt.Sprintf("change it by hand so that it gives %q, and run this again", written)
}
