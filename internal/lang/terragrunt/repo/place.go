package repo

import (
	"path"

	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Place is a folder where Terragrunt runs. A stack may fill that folder with a copy of another.
type Place struct {
	Dir string
	// The folder that holds the files now: Dir, or the folder that a stack copies; "" if that is not at hand.
	Home   string
	Values cty.Value // cty.NilVal unless a stack gives values
	Stack  *Place    // nil unless a stack fills Dir

	// Values, if the files that git ignores and the stack looks for were there; nil if it looks for none.
	ValuesWithIgnored *cty.Value

	Autoinclude *tgfile.Block     // the block of that stack's file which is merged over the unit, or nil
	StandIns    pipeline.StandIns // for the files that the pipeline puts into Dir
}

// Actual returns where a file is before any stack has been generated.
func (p *Place) Actual(name string) string {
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
