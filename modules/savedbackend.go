package modules

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/shape"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// savedBackendVersion is the format that every init since Terraform 0.9 has written.
const savedBackendVersion = 3

// savedBackend is the record that an earlier init has left of the backend. Even init -backend=false reads it.
type savedBackend struct {
	Version int
	Remote  *struct{} // took the place of a backend before Terraform 0.9
	Backend *struct {
		Type   string
		Config json.RawMessage
	}
}

// localBackend is the settings of a local backend.
type localBackend struct {
	Path         string
	WorkspaceDir string `json:"workspace_dir"`
}

func (b *builder) savedBackendFile() string { return path.Join(b.opts.DataDir, filename.State) }

// savedLocalBackend returns the settings of the local backend that an earlier init has set up, or zero.
func (b *builder) savedLocalBackend() localBackend {
	var saved savedBackend
	src, _ := b.tree.Read(b.savedBackendFile()) // absent until the first init
	if json.Unmarshal(src, &saved) != nil || saved.Backend == nil || saved.Backend.Type != "local" {
		return localBackend{}
	}
	var local localBackend
	if json.Unmarshal(saved.Backend.Config, &local) != nil {
		return localBackend{}
	}
	return local
}

// checkSavedBackend returns the fault of a saved backend that this release refuses, if there is one.
func (b *builder) checkSavedBackend() []diag.Diagnostic {
	name := b.savedBackendFile()
	src, err := b.tree.Read(name)
	if err != nil || syntax.Encrypted(src) {
		return nil // the file is absent until the first init
	}
	refusing, why := releasesRefusing(src)
	if !b.release.In(refusing) {
		return nil
	}
	return []diag.Diagnostic{{
		Pos:     diag.Start(name),
		Message: "the record of the backend from an earlier init " + why,
		Hint:    "move the file away, and run init again",
	}}
}

// releasesRefusing returns the releases that refuse a saved backend, and why. It quotes no
// setting, as one may be secret.
func releasesRefusing(src []byte) (feature.Releases, string) {
	var saved savedBackend
	switch err := json.Unmarshal(src, &saved); {
	case len(src) == 0:
		return feature.StrictBackendRecords, "is empty"
	case err != nil || saved.Version < 1:
		return feature.Listed, "is damaged"
	case saved.Version > savedBackendVersion:
		return feature.Listed, fmt.Sprintf("has format version %d, and not %d", saved.Version, savedBackendVersion)
	case saved.Version < savedBackendVersion:
		return feature.CurrentBackendFormat, "is from before Terraform 0.9"
	case saved.Backend == nil && saved.Remote != nil:
		return feature.StrictBackendRecords, "is from before Terraform 0.9"
	case saved.Backend == nil || saved.Backend.Type == "":
		return 0, ""
	}
	return shape.ReleasesLackingBackend(saved.Backend.Type), "names a type that this release does not have"
}
