package terragrunt

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/mistakes"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// IsScaffold recognises a folder of a template for terragrunt scaffold or boilerplate. Its files are Go templates, and
// not valid HCL.
func (r *Reader) IsScaffold(dir string) bool {
	if r.tree.Has(dir, filename.Scaffold) || strings.Contains("/"+dir+"/", "/"+filename.ScaffoldDir+"/") {
		return true
	}
	if r.tree.Has(dir, filename.Lock) {
		return false // init has been run here
	}
	for above := range workspace.Upward(dir, ".") {
		if r.tree.Has(above, filename.Scaffold) || strings.Contains(above, "{{") {
			return true
		} else if r.tree.Has(above, filename.GitDir) {
			break
		}
	}
	return false
}

// catalogFolders are the usual names of a folder whose units are there to be copied.
var catalogFolders = []string{"catalog", "units", "template", "templates", "_template", "_templates"}

// isTemplate recognises a unit of a catalog, which works only where a stack or a person has copied it to.
func (u *Unit) isTemplate(c *tgconfig.Config) bool {
	tree := u.reader.tree
	switch {
	case u.place.Stack != nil || tree.Has(u.Dir, filename.UnitValues):
		return false
	case mistakes.NeedsValues(c.File()),
		c.Strongest("terraform", fromCatalog).Is("true") && !tree.Has(u.Dir, filename.Lock):
		return true
	case !c.Lacking().IsRefusal():
		return false
	}
	inCatalog := slices.ContainsFunc(strings.Split(workspace.Rel(u.top, u.Dir), "/"), func(name string) bool {
		return slices.Contains(catalogFolders, name)
	})
	return mistakes.MentionsValues(c.File()) || inCatalog && !tree.Has(u.Dir, filename.Lock)
}

func templateOutcome(file string) (o Outcome) {
	o.hide(Blind, Gap{
		Pos: diag.Start(file), Reason: "the unit is a template, and no stack of this repository copies it",
		Remedy: "audit the repository whose stack uses it, and exclude it here in the config file",
	})
	return o
}
