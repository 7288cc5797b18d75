package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// vendorManifest is Atmos's vendor.yaml, which has sources, or a component.yaml, which has one source and mixins.
type vendorManifest struct {
	Kind string
	Spec struct {
		Imports []string
		Sources []vendorSource
		Source  vendorSource
		Mixins  []vendorSource
	}
}

// vendorSource is one download in a manifest.
type vendorSource struct {
	Component, Version string
	Source, URI        yaml.Node   // a manifest has one or the other
	Targets            []yaml.Node // each is a path, or a map with one
	Filename           string      // of a mixin
	Included           []string    `yaml:"included_paths"`
	Excluded           []string    `yaml:"excluded_paths"`
}

// vendoredCopy is a file or a folder that atmos vendor pull fills from a source.
type vendoredCopy struct {
	vendorSource
	manifest string
	dir      string
	target   string // a pattern that starts at dir
}

// atmosVendorOwner returns Atmos as the owner of a file that it may copy from elsewhere. An override file is the usual
// way to change a vendored component, and so is taken for the team's own.
func atmosVendorOwner(t *toolFiles, file, _ string) *Owner {
	if filename.Of(file).Override() {
		return nil
	}
	for _, dir := range t.upward(path.Dir(file)) {
		for _, c := range t.vendoredFrom(dir) {
			if c.has(file) {
				at := diag.Span{Filename: c.manifest, Line: max(c.Source.Line, c.URI.Line), Column: 1}
				return &Owner{Tool: "Atmos", Command: "atmos vendor pull", Vendored: true, Lines: []diag.Span{at}}
			}
		}
	}
	return nil
}

// has reports whether the copy would take in a file, if the source has one of that name.
func (c vendoredCopy) has(file string) bool {
	address, _, _ := strings.Cut(cmp.Or(c.Source.Value, c.URI.Value), "?")
	for target := range workspace.Upward(file, c.dir) {
		if !matchesGlob(c.target, workspace.Rel(c.dir, target)) {
			continue
		}
		inside := workspace.Rel(target, file)
		if target == file || filename.Of(address).Kind == filename.Config { // the source is a single file
			return target == file || inside == path.Base(address)
		}
		matches := func(pattern string) bool {
			return matchesGlob(pattern, inside) || matchesGlob(path.Join(pattern, "**"), inside)
		}
		isIncluded := len(c.Included) == 0 || slices.ContainsFunc(c.Included, matches)
		return address != "" && isIncluded && !slices.ContainsFunc(c.Excluded, matches)
	}
	return false
}

// vendoredFrom returns the copies that the manifests in a folder ask for, with those of their imports.
func (t *toolFiles) vendoredFrom(dir string) []vendoredCopy {
	return t.vendored.Get(dir, func() (copies []vendoredCopy) {
		manifests, base := t.glob(dir, "{component,vendor}.{yaml,yml}"), dir
		if p := t.atmosProjectAt(dir); p != nil {
			base = p.base
			manifests = append(manifests, t.manifestsAt(base, cmp.Or(p.vendor, "vendor"))...)
			manifests = append(manifests, t.glob(base, path.Join(cmp.Or(p.vendor, "vendor.d"), "*.{yaml,yml}"))...)
		}
		followImports(manifests, func(name string) (imports []string) {
			var m vendorManifest
			_ = yaml.Unmarshal(t.read(name), &m) // what does decode still counts
			// Releases of Atmos differ in the folder that a path starts at.
			for _, from := range slices.Compact([]string{base, path.Dir(name)}) {
				copies = append(copies, m.copies(name, from)...)
				for _, pattern := range m.Spec.Imports {
					imports = append(imports, t.manifestsAt(from, pattern)...)
				}
			}
			return imports
		})
		return copies
	})
}

// manifestsAt returns the files that a pattern names, in which the ending of a YAML file may be left out.
func (t *toolFiles) manifestsAt(dir, pattern string) []string {
	return slices.DeleteFunc(t.glob(dir, pattern+"{,.yaml,.yml}"), func(name string) bool {
		return path.Ext(name) != ".yaml" && path.Ext(name) != ".yml"
	})
}

// copies returns the copies that a manifest asks for, given its name and the folder that its targets start at.
func (m vendorManifest) copies(name, from string) (copies []vendoredCopy) {
	switch m.Kind {
	case "ComponentVendorConfig":
		for _, mixin := range m.Spec.Mixins {
			copies = append(copies, vendoredCopy{mixin, name, path.Dir(name), path.Clean(mixin.Filename)})
		}
		copies = append(copies, vendoredCopy{m.Spec.Source, name, path.Dir(name), "."})
	case "AtmosVendorConfig":
		for _, source := range m.Spec.Sources {
			for _, target := range source.Targets {
				copies = append(copies, vendoredCopy{source, name, from, source.patternOf(target)})
			}
		}
	}
	return copies
}

var templateAction = lazyregexp.New(`\{\{.*?\}\}`)

// patternOf returns the pattern for one of a source's targets. What a template computes may be any name.
func (s vendorSource) patternOf(target yaml.Node) string {
	long := struct{ Path, Version string }{Path: target.Value}
	_ = target.Decode(&long) // that fails for a plain path
	values := map[string]string{".Component": s.Component, ".Version": cmp.Or(long.Version, s.Version)}
	return path.Clean(templateAction.ReplaceAllStringFunc(long.Path, func(action string) string {
		return cmp.Or(values[strings.Trim(action, "{}- ")], "*")
	}))
}
