package view

import (
	"encoding/hex"
	"io"
	"slices"
	"strings"

	cdx "github.com/CycloneDX/cyclonedx-go"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/version"
)

// WriteCycloneDX writes a bill of materials in which each root is an application that depends on libraries,
// and on its engine.
// It has no time and no serial number, so it changes only when the dependencies do.
func (inv *Inventory) WriteCycloneDX(w io.Writer) error {
	libraries, needs := inv.libraries()
	var components []cdx.Component
	var graph []cdx.Dependency
	for _, root := range inv.Roots {
		application := cdx.Component{BOMRef: rootRef(root), Type: cdx.ComponentTypeApplication, Name: render.Line(root)}
		components = append(components, application)
		dependsOn := append([]string{}, text.Distinct(needs[root])...) // not nil, so that an empty list is written
		graph = append(graph, cdx.Dependency{Ref: application.BOMRef, Dependencies: &dependsOn})
	}
	bom := cdx.NewBOM()
	bom.Metadata = &cdx.Metadata{Tools: &cdx.ToolsChoice{
		Components: &[]cdx.Component{{Type: cdx.ComponentTypeApplication, Name: "lockaudit", Version: version.Number}},
	}}
	if len(components) > 0 {
		bom.Components = new(append(components, libraries...))
		bom.Dependencies = &graph
	}
	if len(inv.Incomplete) > 0 {
		var refs []cdx.BOMReference
		for _, root := range inv.Incomplete {
			refs = append(refs, cdx.BOMReference(rootRef(root)))
		}
		bom.Compositions = &[]cdx.Composition{{Aggregate: cdx.CompositionAggregateIncomplete, Dependencies: &refs}}
	}
	encoder := cdx.NewBOMEncoder(w, cdx.BOMFileFormatJSON).SetPretty(true).SetEscapeHTML(false)
	return encoder.EncodeVersion(bom, cdx.SpecVersion1_6)
}

// rootRef returns the name by which the rest of the bill of materials refers to a root.
func rootRef(root string) string { return "root:" + render.Line(root) }

// libraries returns a component for each version of each dependency, and the references of the components that each
// root needs.
func (inv *Inventory) libraries() (components []cdx.Component, needs map[string][]string) {
	needs = map[string][]string{}
	contents := map[string]content{} // one version may be known in several ways, and is still one component
	for _, s := range inv.sections() {
		for _, d := range s.dependencies {
			for _, v := range d.Versions {
				c := component(s.kind, d.Name, v)
				if _, listed := contents[c.BOMRef]; !listed {
					components = append(components, c)
				}
				contents[c.BOMRef] = contents[c.BOMRef].join(v.content)
				for _, root := range v.Roots {
					needs[root] = append(needs[root], c.BOMRef)
				}
			}
		}
	}
	for i, c := range components {
		addContent(&components[i], contents[c.BOMRef])
	}
	return components, needs
}

// addContent gives a component its hashes and commits. CycloneDX's own field is for the digests of files, which an
// h1: and a commit are not, so those are properties.
func addContent(c *cdx.Component, files content) {
	addProperty := func(name, value string) {
		*c.Properties = append(*c.Properties, cdx.Property{Name: name, Value: render.Line(value)})
	}
	var hashes []cdx.Hash
	for _, written := range slices.Concat(text.Strings(files.hashes), files.checksums) {
		if hash, ok := fileDigest(written); ok {
			hashes = append(hashes, hash)
		} else {
			addProperty("lockaudit:hash", written)
		}
	}
	for _, commit := range files.commits {
		addProperty("lockaudit:commit", commit)
	}
	if hashes != nil {
		c.Hashes = &hashes
	}
}

// digestSchemes has the prefixes that mark the digest of one file, in a lock file and in a module's source.
var digestSchemes = map[string]struct {
	algorithm cdx.HashAlgorithm
	bytes     int
}{
	"zh": {cdx.HashAlgoSHA256, 32}, "sha256": {cdx.HashAlgoSHA256, 32}, "sha512": {cdx.HashAlgoSHA512, 64},
	"sha1": {cdx.HashAlgoSHA1, 20}, "md5": {cdx.HashAlgoMD5, 16},
}

// fileDigest reads SCHEME:HEX. It reports false for any other hash, and for a malformed one, which the schema refuses.
func fileDigest(written string) (cdx.Hash, bool) {
	prefix, digits, _ := strings.Cut(written, ":")
	scheme, known := digestSchemes[prefix]
	sum, err := hex.DecodeString(digits)
	ok := known && err == nil && len(sum) == scheme.bytes
	return cdx.Hash{Algorithm: scheme.algorithm, Value: hex.EncodeToString(sum)}, ok
}

// component returns the component for one version of a dependency. It has a version only if one exact release is known,
// since a scanner would misread a range in that field.
func component(kind dependency.Kind, name string, v Version) cdx.Component {
	name, version := render.Line(name), render.Line(v.Version)
	c := cdx.Component{BOMRef: string(kind) + ":" + name, Type: cdx.ComponentTypeLibrary, Name: name}
	if kind == dependency.Engine {
		c.Type = cdx.ComponentTypePlatform // CycloneDX's word for what runs an application
	}
	properties := []cdx.Property{{Name: "lockaudit:kind", Value: string(kind)}}
	switch {
	case v.exact():
		c.BOMRef += "@" + version
		c.Version = version
	case version != "":
		c.BOMRef += " " + version
		properties = append(properties, cdx.Property{Name: "lockaudit:floats", Value: version})
	}
	c.Properties = &properties
	return c
}
