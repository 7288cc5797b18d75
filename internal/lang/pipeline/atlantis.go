package pipeline

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/lockfile"
)

type atlantisProject struct {
	Dir          string    `yaml:"dir"`
	Distribution string    `yaml:"terraform_distribution"`
	Version      yaml.Node `yaml:"terraform_version"`
}

// withProjects gives each line of the atlantis.yaml at top the folders of the projects that take their version from it.
// Several do if they share it through an anchor.
func withProjects(installs Installs, top string, src []byte) Installs {
	var file struct{ Projects []atlantisProject }
	isPattern := func(p atlantisProject) bool { return strings.ContainsAny(p.Dir, "*?[") }
	if yaml.Unmarshal(src, &file) != nil || slices.ContainsFunc(file.Projects, isPattern) {
		return installs
	}
	for _, p := range file.Projects {
		i := slices.IndexFunc(installs, func(in Install) bool { return in.Pos.Line == p.Version.Line })
		if i < 0 {
			continue
		}
		installs[i].Projects = append(installs[i].Projects, path.Join(top, p.Dir))
		installs[i].Partial = false
		if p.Distribution == "opentofu" {
			installs[i].Engine = lockfile.OpenTofu
		}
	}
	return installs
}
