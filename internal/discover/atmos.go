package discover

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// atmosProject is the folders that an atmos.yaml names.
type atmosProject struct {
	base, components, stacks string
	vendor                   string // the manifest or the folder of manifests, from base; "" for the usual one
}

// atmosSettings are the places of atmos.yaml in a project. The last is for teams that copy it into an image.
var atmosSettings = []string{"atmos.yaml", "atmos.yml", ".atmos.yaml", "rootfs/usr/local/etc/atmos/atmos.yaml"}

// atmosProjectAt returns the Atmos project whose top is dir, or nil.
func (t *toolFiles) atmosProjectAt(dir string) *atmosProject {
	return t.projects.Get(dir, func() *atmosProject {
		name, _ := projectFolder{t.ws.Tree, dir}.read(atmosSettings...)
		if name == "" {
			return nil
		}
		type folder struct {
			Path string `yaml:"base_path"`
		}
		var settings struct {
			Base           folder `yaml:",inline"`
			Components     struct{ Terraform folder }
			Stacks, Vendor folder
		}
		// A damaged file is Atmos's to complain of, and the usual folders are the best guess.
		_ = yaml.Unmarshal(t.read(name), &settings)
		base := path.Join(dir, settings.Base.Path)
		if !t.ws.IsDir(base) { // it is computed, or is a path in an image
			base = dir
		}
		return &atmosProject{
			base:       base,
			components: path.Join(base, cmp.Or(settings.Components.Terraform.Path, "components/terraform")),
			stacks:     cmp.Or(settings.Stacks.Path, "stacks"),
			vendor:     settings.Vendor.Path,
		}
	})
}

// atmosStack is a stack manifest, as far as it decides versions. Its imports are not followed.
type atmosStack struct {
	Import     []yaml.Node
	Terraform  atmosSection
	Components struct{ Terraform map[string]atmosSection }

	file   string
	unread bool
}

// atmosSection holds the settings of one component, or of all.
type atmosSection struct {
	RequiredVersion   yaml.Node `yaml:"required_version"`
	RequiredProviders map[string]struct {
		Source  string
		Version yaml.Node
	} `yaml:"required_providers"`

	Component string // the older place of Metadata.Component
	Metadata  struct{ Component, Type string }
}

// atmosStacks returns those of a project's manifests that may have a pin.
func (t *toolFiles) atmosStacks(p *atmosProject) []*atmosStack {
	return t.stacks.Get(path.Join(p.base, p.stacks), func() (stacks []*atmosStack) {
		for _, name := range t.glob(p.base, path.Join(p.stacks, "**/*.{yaml,yml,tmpl}")) {
			src := t.read(name)
			if bytes.Contains(src, []byte("required_providers")) || bytes.Contains(src, []byte("required_version")) {
				s := &atmosStack{file: name}
				s.unread = yaml.Unmarshal(src, s) != nil
				stacks = append(stacks, s)
			}
		}
		return stacks
	})
}

// atmosPins returns the pins that the stacks may give the component in a folder.
func atmosPins(t *toolFiles, dir string) (pins []Pin) {
	for _, top := range t.upward(dir) {
		if p := t.atmosProjectAt(top); p != nil && workspace.Within(p.components, dir) {
			for _, s := range t.atmosStacks(p) {
				pins = append(pins, s.pinsOf(workspace.Rel(p.components, dir))...)
			}
			break
		}
	}
	return pins
}

// pinsOf returns the manifest's pins for a component, given by its path in the folder of components.
func (s *atmosStack) pinsOf(component string) (pins []Pin) {
	if s.unread {
		return []Pin{{Tool: "Atmos", Pos: diag.Start(s.file), Unread: true}}
	}
	named := false
	for _, name := range slices.Sorted(maps.Keys(s.Components.Terraform)) {
		c := s.Components.Terraform[name]
		folder, isAbstract := cmp.Or(c.Metadata.Component, c.Component), c.Metadata.Type == "abstract"
		switch {
		case path.Clean(cmp.Or(folder, name)) == component:
			named = true
			pins = append(pins, s.pinsIn(!isAbstract, s.Terraform, c)...)
		case folder == "" && isAbstract: // any component may inherit from it
			pins = append(pins, s.pinsIn(false, c)...)
		}
	}
	if !named && (len(s.Import) > 0 || len(s.Components.Terraform) == 0) {
		pins = append(pins, s.pinsIn(false, s.Terraform)...)
	}
	return pins
}

// pinsIn returns the pins of some sections. Those of a later one take the place of an earlier one's.
func (s *atmosStack) pinsIn(sure bool, sections ...atmosSection) (pins []Pin) {
	versions, sources := map[string]yaml.Node{}, map[string]string{} // by local name, which is "" for the engine
	for _, section := range sections {
		if !section.RequiredVersion.IsZero() {
			versions[""] = section.RequiredVersion
		}
		for name, entry := range section.RequiredProviders {
			sources[name] = cmp.Or(entry.Source, sources[name], name)
			if !entry.Version.IsZero() {
				versions[name] = entry.Version
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		version := versions[name]
		if version.Alias != nil {
			version = *version.Alias
		}
		pos := diag.Span{Filename: s.file, Line: version.Line, Column: version.Column}
		pins = append(pins, Pin{Tool: "Atmos", Pos: pos, Source: sources[name], Version: version.Value, Sure: sure})
	}
	return pins
}

// atmosPinOwner returns Atmos as the owner of the override file into which it writes a component's pins.
func atmosPinOwner(t *toolFiles, file, written string) *Owner {
	if path.Base(file) != "terraform_override.tf.json" {
		return nil
	}
	pins := atmosPins(t, path.Dir(file))
	if len(pins) == 0 {
		return nil
	}
	owner := &Owner{Tool: "Atmos", Command: "atmos terraform generate required-providers"}
	for _, pin := range pins {
		if pin.Version == written {
			owner.Lines = append(owner.Lines, pin.Pos)
		}
	}
	return owner
}
