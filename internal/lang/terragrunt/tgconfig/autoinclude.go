package tgconfig

import (
	"errors"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgfile"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/trace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// autoincludeFile lies beside a unit's configuration. Since version 1.1, Terragrunt merges it over that configuration.
const autoincludeFile = "terragrunt.autoinclude.hcl"

// autoinclude lays a unit's autoinclude over all its other files.
// A stack's autoinclude block is evaluated in the stack's file, as it is when Terragrunt writes the file from that
// block.
func (c *Config) autoinclude(place *repo.Place) {
	run, dir, name := c.own.run, place.Dir, autoincludeFile
	if place.Autoinclude != nil {
		dir, name = place.Stack.Dir, filename.UnitStack
	} else if !run.loader.tree.Has(place.Home, name) {
		return
	}
	file, err := run.view.Config(path.Join(dir, name))
	switch broken, isBroken := errors.AsType[*tgfile.SyntaxError](err); {
	case isBroken:
		c.broken = &Obstacle{Fault: &broken.Diagnostic}
	case err != nil:
		c.broken = &Obstacle{
			Doubt: &trace.Doubt{
				What: "a file that is not read: " + err.Error(), Pos: diag.Start(path.Join(place.Home, name)),
			},
		}
	default:
		over := layer{newScope(run, file, dir, dir), file.Block, shallow}
		if place.Autoinclude != nil {
			over.body = *place.Autoinclude
		}
		c.layers[0].strategy = overlaid
		c.layers = append([]layer{over}, c.layers...)
	}
}
