package view

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/modules"
	"github.com/lockaudit/lockaudit/report"
)

// GraphFor returns a root's graph as another version of its engine reads it.
type GraphFor func(r *facts.Root, version constraint.Version) *modules.Graph

// TooOld says why the oldest releases of an engine that the constraints admit cannot read a root.
type TooOld struct {
	Version  string          `json:"version"` // the newest of them
	Reason   string          `json:"reason"`
	Location report.Location `json:"location"`
}

// minRequired returns the oldest of some published versions that a root admits and that can read it, or "". tooOld is
// nil unless that is above the oldest one admitted. The versions must be sorted, the oldest first.
func minRequired(r *facts.Root, versions []constraint.Version, graphFor GraphFor) (lowest string, tooOld *TooOld) {
	required := r.RequiredVersion.Set()
	newest, _ := constraint.Set(nil).Newest(versions)
	atNewest := graphFor(r, newest)
	faults := map[feature.Release]*modules.Fault{}
	for _, v := range versions {
		if !required.Admits(v) {
			continue
		}
		release := feature.ReleaseOf(r.Engine.Name, v)
		if faults[release] == nil {
			faults[release] = faultOfAge(graphFor(r, v), atNewest)
		}
		fault := faults[release]
		if fault == nil {
			return v.String(), tooOld
		}
		tooOld = &TooOld{v.String(), fault.Message, r.Site(fault.Module, fault.Pos).At}
	}
	return "", tooOld
}

// faultOfAge returns a fault that a graph has for the age of its engine, or nil. One that the newest release finds too
// is a mistake in the module, and says nothing of which release that needs.
func faultOfAge(graph, atNewest *modules.Graph) *modules.Fault {
	for _, fault := range graph.Faults {
		isSame := func(other modules.Fault) bool { return other.Pos == fault.Pos }
		if fault.TooNew || !slices.ContainsFunc(atNewest.Faults, isSame) {
			return &fault
		}
	}
	if graph.Empty && !atNewest.Empty {
		top := atNewest.Modules[0]
		unread := diag.Diagnostic{Pos: diag.Span{Filename: top.Dir}, Message: "it has no file that this release reads"}
		return &modules.Fault{Diagnostic: unread, Module: top}
	}
	return nil
}
