package discover

import (
	"fmt"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Pin is a constraint in a tool's own file, which the tool puts into a root just before init.
type Pin struct {
	Tool    string
	Pos     diag.Span
	Source  string // of the provider, or its local name if it has none; "" for the engine
	Version string // as written, which may be a template
	Sure    bool   // the file names the root, so the pin does not depend on what is imported or inherited
	Unread  bool   // the file does not parse, so it may pin anything
}

// PinConflict is a pin that excludes a version, or may.
type PinConflict struct {
	Pos             diag.Span
	Sure            bool
	Message, Remedy string
}

// String returns the message with the remedy, as a warning has them.
func (c PinConflict) String() string { return c.Message + ": " + c.Remedy }

// PinsAgainst returns the pins that stand between a root and a version of a provider, or of its engine if the address
// is zero.
func (f *Finder) PinsAgainst(r *facts.Root, provider lockfile.Address, v constraint.Version) (found []PinConflict) {
	for _, tool := range ownerTools {
		if tool.pins == nil || r.Library {
			continue
		}
		for _, pin := range tool.pins(f.toolFiles(), r.Dir) {
			if c, conflicts := pin.against(r, provider, v); conflicts {
				found = append(found, c)
			}
		}
	}
	return found
}

// against reports whether the pin excludes a version, or may. It quotes only what has parsed as a constraint.
func (p Pin) against(r *facts.Root, provider lockfile.Address, v constraint.Version) (c PinConflict, found bool) {
	name := provider.Short(r.Engine.Name)
	target, dialect := name, constraint.Provider
	if provider == (lockfile.Address{}) {
		name, target, dialect = r.Engine.Name.Title(), "engine", constraint.Engine
	}
	if !p.Unread && !p.isOn(provider, r.Engine.Name) {
		return c, false
	}
	c.Pos = p.Pos
	at := fmt.Sprintf("%s:%d", r.Locate(p.Pos).File, p.Pos.Line)
	pinned, err := constraint.Parse(dialect, p.Version)
	switch {
	case p.Unread || err != nil:
		c.Message = fmt.Sprintf("%s may pin %s at %s, which could not be read", p.Tool, name, at)
		c.Remedy = fmt.Sprintf("check that it admits %s", v)
	case pinned.Bounds(v):
		return c, false
	default:
		c.Sure = p.Sure
		c.Message = fmt.Sprintf("%s pins %s to \"%s\" at %s, which excludes %s", p.Tool, name, pinned, at, v)
		c.Remedy = fmt.Sprintf("write %q there, or run lockaudit upgrade %s@VERSION with one that it admits",
			pinned.MoveTo(v), target)
		if !p.Sure {
			c.Remedy = "if that pin applies here, " + c.Remedy
		}
	}
	return c, true
}

// isOn reports whether the pin is for a provider, or for the engine if the address is zero.
func (p Pin) isOn(provider lockfile.Address, engine lockfile.Engine) bool {
	if p.Source == provider.Type {
		return true
	}
	address, err := lockfile.ParseAddress(p.Source, engine)
	return err == nil && address == provider
}
