package tgconfig

import (
	"errors"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// autoincludeFile lies beside a unit's configuration. Since version 1.1, Terragrunt merges it over that configuration.
const autoincludeFile = "terragrunt.autoinclude.hcl"

// Autoinclude is an autoinclude block of a stack, which is merged over the unit or the stack that it lies in.
type Autoinclude struct {
	body RawBlock
	file *File // the stack's file, or one that it includes
}

// AsAutoinclude returns an autoinclude block for a [Place].
func (b Block) AsAutoinclude() *Autoinclude { return &Autoinclude{*b.RawBlock, b.scope.file} }

// mergeAutoinclude merges a unit's autoinclude, if it has one, over all its other files.
func (c *Config) mergeAutoinclude(place *Place) {
	top, err := c.own.evaluation.autoinclude(place, autoincludeFile)
	c.autoincludeErr = err
	if top.scope != nil {
		c.layers[0].strategy = overlaid
		c.layers = append([]layer{top}, c.layers...)
	}
}

// autoinclude returns the autoinclude of a place, which is zero if there is none. That is a block of its stack, or else
// the file called name. A block is evaluated in the stack's file, as it is when Terragrunt writes that file from it.
func (e *Evaluation) autoinclude(place *Place, name string) (layer, error) {
	dir := place.Dir
	if place.Autoinclude != nil {
		dir, name = place.Stack.Dir, filename.UnitStack
	} else if !e.view.Has(place.Home, name) {
		return layer{}, nil
	}
	file, err := e.view.config(path.Join(dir, name))
	switch _, isSyntaxError := errors.AsType[*diag.Diagnostic](err); {
	case isSyntaxError:
		return layer{}, err
	case err != nil:
		return layer{}, unreadFile(diag.Start(path.Join(place.Home, name)), err)
	}
	s := newScope(e, file, dir, dir)
	block := place.Autoinclude
	switch {
	case block == nil:
		return layer{s, file.Body, shallow}, nil
	case len(block.body.All("locals")) > 0:
		const hint = "move them to the stack's own locals"
		return layer{}, errorAt(block.body.All("locals")[0].Pos, hint, "an autoinclude block cannot have locals")
	}
	return layer{s.lendTo(block.file), block.body, shallow}, nil
}

// hasAutoinclude reports whether an autoinclude is merged over the unit.
func (c *Config) hasAutoinclude() bool { return c.layers[0].scope != c.own }
