package modules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

const (
	defaultWorkspace = "default"
	maxStateSize     = 256 << 20
)

// state is the little of a state file that init looks at.
type state struct {
	Version   int
	Encrypted string `json:"encrypted_data"`
	Resources []struct{ Provider string }
	Modules   []struct{ Resources map[string]json.RawMessage } // before version 4
}

func (w *walk) workspace() string {
	chosen, _ := w.opts.Getenv("TF_WORKSPACE")
	stored, _ := w.tree.Read(path.Join(w.opts.DataDir, "environment")) // absent until a workspace is selected
	return cmp.Or(chosen, strings.TrimSpace(string(stored)), defaultWorkspace)
}

// stateFile ignores the backend block, as init -backend=false does. That still uses a backend that an earlier init set up.
func (w *walk) stateFile() string {
	var saved struct {
		Backend struct {
			Type   string
			Config struct {
				Path         string
				WorkspaceDir string `json:"workspace_dir"`
			}
		}
	}
	src, _ := w.tree.Read(path.Join(w.opts.DataDir, "terraform.tfstate")) // absent until then
	local := &saved.Backend.Config
	if json.Unmarshal(src, &saved) != nil || saved.Backend.Type != "local" {
		local.Path, local.WorkspaceDir = "", ""
	}
	if chosen := w.workspace(); chosen != defaultWorkspace {
		return path.Join(workspace.Join(w.workDir, cmp.Or(local.WorkspaceDir, "terraform.tfstate.d")), chosen, "terraform.tfstate")
	}
	name := cmp.Or(local.Path, "terraform.tfstate")
	if w.unit != nil && w.unit.Files[name] != "" {
		return w.unit.Files[name]
	}
	return workspace.Join(w.workDir, name)
}

// readState adds the providers of the local state.
func (w *walk) readState(root *Module) {
	name := w.stateFile()
	unread := func(reason, hint string) {
		w.gap(root, Gap{Kind: NotRead, Pos: syntax.Start(name), Reason: "the local state " + reason, Hint: hint})
	}
	src, err := w.tree.ReadUpTo(name, maxStateSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0:
		return
	case errors.Is(err, workspace.ErrTooLarge):
		w.gap(root, Gap{Kind: NotRead, Pos: syntax.Start(name), Reason: "the local state is " + err.Error(), Hint: "audit a checkout without it", BeyondLimit: true})
		return
	case err != nil:
		unread("cannot be read: "+err.Error(), "audit a checkout without it")
		return
	case syntax.Encrypted(src):
		unread("is encrypted", "git-crypt unlock")
		return
	}
	var s state
	switch problem := syntax.DecodeJSON(name, src, &s); {
	case problem != nil:
		problem.Message, problem.Hint = "the local state is damaged: "+problem.Message, cmp.Or(problem.Hint, "restore it from terraform.tfstate.backup")
		w.fault(root, faultOf(*problem))
	case s.Encrypted != "":
		unread("is encrypted", "audit a checkout without it")
	case s.Version < 1 || s.Version > 4:
		w.fault(root, Fault{Pos: syntax.Start(name), Message: fmt.Sprintf("the local state has format version %d, and the engines read up to 4", s.Version)})
	case s.hasOldResources():
		unread("is from before Terraform 0.12", "delete it if a backend holds the state")
	default:
		w.needState(root, name, s)
	}
}

func (s state) hasOldResources() bool {
	for _, m := range s.Modules {
		if len(m.Resources) > 0 {
			return true
		}
	}
	return false
}

var (
	providerInState = regexp.MustCompile(`(?:^|\.)provider\["([^"]+)"\]`)
	oldBuiltIn      = regexp.MustCompile(`(^|\.)provider\.terraform($|\.)`)
)

func (w *walk) needState(root *Module, name string, s state) {
	seen := map[string]bool{}
	for _, r := range s.Resources {
		if seen[r.Provider] || oldBuiltIn.MatchString(r.Provider) {
			continue
		}
		seen[r.Provider] = true
		source := ""
		if match := providerInState.FindStringSubmatch(r.Provider); match != nil {
			source = match[1]
		}
		switch provider, err := lockfile.ParseAddress(source, w.release.engine); {
		case err != nil:
			w.fault(root, Fault{
				Pos: syntax.Start(name), Message: fmt.Sprintf("the local state names %q, which is not a provider's full address", r.Provider),
				Hint: "delete the file if a backend holds the state, or else run state replace-provider",
			})
		case !provider.BuiltIn():
			root.Providers = append(root.Providers, Requirement{w.migrated(provider), InState, Constraint{Pos: syntax.Start(name)}})
		}
	}
}

// migrated moves a provider to OpenTofu's registry, as OpenTofu does unless the configuration insists on Terraform's.
func (w *walk) migrated(provider lockfile.Address) lockfile.Address {
	named := slices.ContainsFunc(w.graph.Modules, func(m *Module) bool {
		return slices.ContainsFunc(m.Providers, func(r Requirement) bool { return r.Provider == provider })
	})
	if provider.Host == lockfile.Terraform.Host() && !named {
		provider.Host = w.release.engine.Host()
	}
	return provider
}
