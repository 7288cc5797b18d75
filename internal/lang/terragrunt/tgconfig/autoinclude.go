package tgconfig

import (
	"errors"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// autoincludeFile lies beside a unit's configuration. Since version 1.1, Terragrunt merges it over that configuration.
const autoincludeFile = "terragrunt.autoinclude.hcl"

// mergeAutoinclude merges a unit's autoinclude, if it has one, over all its other files. A stack's autoinclude block is
// evaluated in the stack's file, as it is when Terragrunt writes the unit's file from that block.
func (c *Config) mergeAutoinclude(place *Place) {
	evaluation, dir, name := c.own.evaluation, place.Dir, autoincludeFile
	if place.Autoinclude != nil {
		dir, name = place.Stack.Dir, filename.UnitStack
	} else if !evaluation.loader.store.tree.Has(place.Home, name) {
		return
	}
	file, err := evaluation.view.config(path.Join(dir, name))
	switch _, isSyntaxError := errors.AsType[*diag.Diagnostic](err); {
	case isSyntaxError:
		c.autoincludeErr = err
	case err != nil:
		c.autoincludeErr = unreadFile(diag.Start(path.Join(place.Home, name)), err)
	default:
		top := layer{scope: newScope(evaluation, file, dir, dir), body: file.Body, strategy: shallow}
		if place.Autoinclude != nil {
			top.body = *place.Autoinclude
		}
		c.layers[0].strategy = overlaid
		c.layers = append([]layer{top}, c.layers...)
	}
}
