package tgconfig

import (
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Place is a folder where Terragrunt runs. A stack may fill that folder with a copy of another.
type Place struct {
	Dir string

	// Home holds the files now. It is Dir, or the template that a stack copies, or "" if that template is not at hand.
	Home string

	Stack       *Place       // of the stack that fills Dir, or nil
	Values      cty.Value    // that the stack gives, or cty.NilVal
	Autoinclude *Autoinclude // that the stack gives, or nil

	// ValuesWithIgnored is Values under [Options.AssumeIgnoredFiles]. It is nil if the stack misses no such file.
	ValuesWithIgnored *cty.Value

	StandIns pipeline.StandIns // for the files that the pipeline puts into Dir
}

// OnDisk returns the file that has the content of name before any stack has been generated: the user's stand-in, or the
// file in the template that a stack copies, or else name itself.
func (p *Place) OnDisk(name string) string {
	if p != nil && len(p.StandIns) > 0 {
		if standIn := p.StandIns[workspace.Rel(p.Dir, name)]; standIn != "" {
			return standIn
		}
	}
	for ; p != nil; p = p.Stack {
		if p.Home != "" && workspace.Within(p.Dir, name) {
			return path.Join(p.Home, workspace.Rel(p.Dir, name))
		}
	}
	return name
}

// Absolute spells a name in the tree as Terragrunt's functions would return it.
func Absolute(name string) string { return path.Join("/", name) }
