package tgconfig

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// stackAutoincludeFile is to a stack what [autoincludeFile] is to a unit.
const stackAutoincludeFile = "terragrunt.autoinclude.stack.hcl"

// StackConfig is a stack's file, with what Terragrunt 1.1 merges into it.
type StackConfig struct {
	Blocks      []Block // of its units and nested stacks
	NeedsValues bool    // it cannot be evaluated without the values of an outer stack

	// Unusable has an error, of the kinds that [Config.IncludeError] has, for each part that cannot be merged.
	Unusable []error
}

// Stack returns the stack at a place. The blocks that an earlier call has returned must not be evaluated afterwards,
// because the evaluation has left their place.
func (e *Evaluation) Stack(place *Place) (*StackConfig, error) {
	s, err := e.open(place, filename.UnitStack)
	if err != nil {
		return nil, err
	}
	c := &StackConfig{Blocks: members(s, s.file.Body), NeedsValues: s.file.NeedsValues()}
	for _, i := range readIncludes(s) {
		c.include(s, i)
	}
	switch top, err := e.autoinclude(place, stackAutoincludeFile); {
	case err != nil:
		c.Unusable = append(c.Unusable, err)
	case top.isAutoincludeBlock():
		c.override(top.scope, top.body)
	case top.scope != nil:
		c.override(s.lendTo(top.file), top.body)
	}
	return c, nil
}

// members returns the unit and stack blocks of a body.
func members(s *scope, body RawBlock) []Block {
	isOther := func(b Block) bool { return b.Kind != "unit" && b.Kind != "stack" }
	return slices.DeleteFunc(blocksIn(s, body.Blocks), isOther)
}

// include adds the blocks of a file that the stack's file, whose scope is s, includes.
func (c *StackConfig) include(s *scope, i *include) {
	switch {
	case i.scope == nil:
		c.Unusable = append(c.Unusable, i.err())
	case len(i.scope.file.Body.All("locals")) > 0:
		pos := i.scope.file.Body.All("locals")[0].Pos
		const hint = "move them to the stack that includes it"
		c.Unusable = append(c.Unusable, errorAt(pos, hint, "a file that a stack includes cannot have locals"))
	default:
		file := i.scope.file
		c.Blocks = append(c.Blocks, members(s.lendTo(file), file.Body)...)
		c.NeedsValues = c.NeedsValues || file.NeedsValues()
	}
}

// override adds the blocks of an autoinclude, each in the place of any that has its name.
func (c *StackConfig) override(s *scope, body RawBlock) {
	for _, b := range body.Blocks {
		if b.Kind == "locals" || b.Kind == "include" || b.Kind == "dependency" {
			const format = "the autoinclude of a stack cannot have this %s block"
			c.Unusable = append(c.Unusable, errorAt(b.Pos, "give it only unit and stack blocks", format, b.Kind))
		}
	}
	added, replaced := members(s, body), map[string]bool{}
	for i, b := range added {
		added[i].Autoincluded, replaced[b.Title()] = true, true
	}
	c.Blocks = append(slices.DeleteFunc(c.Blocks, func(b Block) bool { return replaced[b.Title()] }), added...)
}

// lendTo returns the scope of a file that is merged into the stack's file of s. It has the locals, the values and the
// folder of that stack.
func (s *scope) lendTo(file *File) *scope {
	if file == s.file {
		return s
	}
	guest := newScope(s.evaluation, file, s.fileDir, s.dir)
	guest.host = s
	return guest
}
