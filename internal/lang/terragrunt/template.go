package terragrunt

import (
	"errors"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgeval"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// IsScaffold reports whether a folder belongs to a template for terragrunt scaffold or boilerplate. Its files are
// Go templates, and not valid HCL.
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
		}
		if r.tree.Has(above, filename.GitDir) {
			break
		}
	}
	return false
}

// catalogFolders are the usual names of a folder whose units are there to be copied.
var catalogFolders = []string{"catalog", "units", "template", "templates", "_template", "_templates"}

// isTemplate reports whether the unit belongs to a catalog, and works only where a stack or a person has copied it to.
func (d decoder) isTemplate() bool {
	view, dir, c := d.view, d.unit.Dir, d.config
	switch {
	case d.place.Stack != nil || view.Has(dir, filename.UnitValues):
		return false
	case c.File().NeedsValues():
		return true
	case c.Setting("terraform", updateSourceWithCAS).Is("true") && !view.Has(dir, filename.Lock):
		return true
	case !failsInTerragrunt(c.IncludeError()):
		return false
	}
	// The unit's includes fail where it stands, which is a sign of a template if something else points that way too.
	isCatalog := func(name string) bool { return slices.Contains(catalogFolders, name) }
	inCatalog := slices.ContainsFunc(strings.Split(workspace.Rel(d.opts.Top, dir), "/"), isCatalog)
	return c.File().MentionsValues() || inCatalog && !view.Has(dir, filename.Lock)
}

// failsInTerragrunt reports whether an error from [tgconfig.Config.IncludeError] is one that Terragrunt has too.
func failsInTerragrunt(err error) bool {
	if reason, ok := errors.AsType[*tgeval.Reason](err); ok {
		return reason.Fails()
	}
	return err != nil
}

// templateOutcome returns the outcome of a template that is audited where it stands.
func templateOutcome(file string) Outcome {
	return gapOutcome(MayReplace, diag.Gap{
		Pos:    diag.Start(file),
		Reason: "the unit is a template, and no stack of this repository copies it",
		Hint:   "audit the repository whose stack uses it, and exclude it here in the config file",
	})
}
