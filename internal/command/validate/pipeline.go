package validate

import (
	"encoding/json"
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

// pipelineFiles returns the files as the engine finds them in the pipeline: with the root's stand-ins copied in, and
// with its variables. terraform-exec cannot pass those to init, so they become files that the engine loads unasked.
func (s Side) pipelineFiles() *workspace.Workspace {
	ws, patch := s.Gatherer.Workspace, workspace.NewPatch()
	copyIn := func(name, from string) {
		if content, err := ws.Read(from); err == nil { // the audit reports a file that cannot be read
			patch.PutContent(path.Join(s.Dir, name), content)
		}
	}
	count := 0
	nextVarFile := func(like string) string {
		count++
		name := fmt.Sprintf("zz-lockaudit-%03d.auto.tfvars", count) // the last by name wins
		if path.Ext(like) == ".json" {
			return name + ".json"
		}
		return name
	}
	pipeline := s.Gatherer.Finder.Pipelines.For(s.Dir)
	for name, target := range pipeline.StandIns {
		copyIn(name, target)
	}
	for _, arg := range pipeline.Args.Vars {
		if arg.File != "" {
			copyIn(nextVarFile(arg.File), workspace.Join(s.Dir, arg.File))
		} else if content, err := json.Marshal(map[string]string{arg.Name: arg.Value}); err == nil {
			patch.PutContent(path.Join(s.Dir, nextVarFile(".json")), content)
		}
	}
	for _, file := range pipeline.VarFiles {
		copyIn(nextVarFile(file.Name), file.Target)
	}
	return ws.With(patch)
}
