package view

import (
	"io"
	"slices"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
)

// WriteCycloneDX writes a bill of materials in which each root is an application that depends on libraries.
// It has no time and no serial number, so it changes only when the dependencies do.
func (inv *Inventory) WriteCycloneDX(w io.Writer, toolVersion string) error {
	libraries, needs := inv.libraries()
	var components []cdx.Component
	var graph []cdx.Dependency
	for _, root := range inv.Roots {
		components = append(components,
			cdx.Component{BOMRef: rootRef(root), Type: cdx.ComponentTypeApplication, Name: render.Line(root)})
		graph = append(graph,
			cdx.Dependency{Ref: rootRef(root), Dependencies: new(append([]string{}, text.Distinct(needs[root])...))})
	}
	bom := cdx.NewBOM()
	bom.Metadata = &cdx.Metadata{Tools: &cdx.ToolsChoice{
		Components: &[]cdx.Component{{Type: cdx.ComponentTypeApplication, Name: "lockaudit", Version: toolVersion}},
	}}
	if len(components) > 0 {
		bom.Components, bom.Dependencies = new(append(components, libraries...)), &graph
	}
	if len(inv.Incomplete) > 0 {
		var refs []cdx.BOMReference
		for _, root := range inv.Incomplete {
			refs = append(refs, cdx.BOMReference(rootRef(root)))
		}
		bom.Compositions = &[]cdx.Composition{{Aggregate: cdx.CompositionAggregateIncomplete, Dependencies: &refs}}
	}
	return cdx.NewBOMEncoder(w, cdx.BOMFileFormatJSON).SetPretty(true).SetEscapeHTML(false).EncodeVersion(bom,
		cdx.SpecVersion1_6)
}

func rootRef(root string) string { return "root:" + render.Line(root) }

// libraries returns a component for each version of each dependency, and the references of the components that each
// root needs.
func (inv *Inventory) libraries() (components []cdx.Component, needs map[string][]string) {
	needs = map[string][]string{}
	for _, k := range inv.kinds() {
		for _, d := range k.dependencies {
			for _, v := range d.Versions {
				c := component(k.name, d.Name, v)
				components = append(components, c)
				for _, root := range v.Roots {
					needs[root] = append(needs[root], c.BOMRef)
				}
			}
		}
	}
	return slices.CompactFunc(components, func(a, b cdx.Component) bool { return a.BOMRef == b.BOMRef }), needs
}

// component sets a version only if one exact release is known, since a scanner would misread a range in that field.
func component(kind, name string, v Version) cdx.Component {
	name, version := render.Line(name), render.Line(v.Version)
	c := cdx.Component{BOMRef: kind + ":" + name, Type: cdx.ComponentTypeLibrary, Name: name}
	properties := []cdx.Property{{Name: "lockaudit:kind", Value: kind}}
	switch {
	case v.exact():
		c.BOMRef, c.Version = c.BOMRef+"@"+version, version
	case version != "":
		c.BOMRef = c.BOMRef + " " + version
		properties = append(properties, cdx.Property{Name: "lockaudit:floats", Value: version})
	}
	c.Properties = &properties
	return c
}
