package modules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

const (
	defaultWorkspace = "default"
	maxStateSize     = 256 << 20
)

// state is the part of a state file that init looks at.
type state struct {
	Version   int
	Encrypted string `json:"encrypted_data"`
	Resources []struct{ Provider string }
	Modules   []struct{ Resources map[string]json.RawMessage } // before version 4
}

// workspace returns the name of the selected workspace.
func (b *builder) workspace() string {
	chosen, _ := b.opts.Getenv("TF_WORKSPACE")
	stored, _ := b.tree.Read(path.Join(b.opts.DataDir, "environment")) // absent until a workspace is selected
	return cmp.Or(chosen, strings.TrimSpace(string(stored)), defaultWorkspace)
}

// stateFile returns the name of the root's local state. It ignores the backend block, as init -backend=false does.
// That command does still use a local backend that an earlier init has set up.
func (b *builder) stateFile(layout layout) string {
	local := b.savedLocalBackend()
	if chosen := b.workspace(); chosen != defaultWorkspace {
		workspaces := workspace.Join(b.workDir, cmp.Or(local.WorkspaceDir, filename.Workspaces))
		return path.Join(workspaces, chosen, filename.State)
	}
	name := cmp.Or(local.Path, filename.State)
	return cmp.Or(layout.File(name), workspace.Join(b.workDir, name))
}

// readState adds the providers of a local state file to a module, since init installs them too.
// It also checks the record that tells init where the state is.
func (b *builder) readState(root *Module, name string) {
	b.graph.addAll(root, b.checkSavedBackend(), nil)
	unread := func(reason, hint string) {
		reason = "the local state " + reason
		b.graph.AddGap(root, diag.Gap{Kind: diag.NotRead, Pos: diag.Start(name), Reason: reason, Hint: hint})
	}
	src, err := b.tree.ReadUpTo(name, maxStateSize)
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && len(src) == 0:
		return
	case errors.Is(err, workspace.ErrTooLarge):
		b.graph.AddGap(root, diag.Gap{
			Kind:        diag.NotRead,
			Pos:         diag.Start(name),
			Reason:      "the local state is " + err.Error(),
			Hint:        "audit a checkout without it",
			BeyondLimit: true,
		})
		return
	case err != nil:
		unread("cannot be read: "+err.Error(), "audit a checkout without it")
		return
	case syntax.Encrypted(src):
		unread("is encrypted", "git-crypt unlock")
		return
	}
	var s state
	switch fault := syntax.DecodeJSON(name, src, &s); {
	case fault != nil:
		fault.Message = "the local state is damaged: " + fault.Message
		fault.Hint = cmp.Or(fault.Hint, "restore it from terraform.tfstate.backup")
		b.graph.addFault(root, *fault)
	case s.Encrypted != "":
		unread("is encrypted", "audit a checkout without it")
	case s.Version < 1 || s.Version > 4:
		b.graph.addFault(root, diag.Diagnostic{
			Pos:     diag.Start(name),
			Message: fmt.Sprintf("the local state has format version %d, and the engines read up to 4", s.Version),
		})
	case s.hasOldResources():
		unread("is from before Terraform 0.12", "delete it if a backend holds the state")
	default:
		b.addStateProviders(root, name, s)
	}
}

// hasOldResources reports whether the state has resources in the format from before Terraform 0.12.
func (s state) hasOldResources() bool {
	for _, m := range s.Modules {
		if len(m.Resources) > 0 {
			return true
		}
	}
	return false
}

var (
	providerInState = lazyregexp.New(`(?:^|\.)provider\["([^"]+)"\]`)
	oldBuiltIn      = lazyregexp.New(`(^|\.)provider\.terraform($|\.)`)
	legacyProvider  = lazyregexp.New(`(^|\.)provider(\.[\w-]+|\["(registry\.terraform\.io/)?-/[\w-]+"\])`)
)

// addStateProviders adds a requirement for each provider that has a resource in the state file called name.
func (b *builder) addStateProviders(root *Module, name string, s state) {
	seen := map[string]bool{}
	for _, r := range s.Resources {
		if seen[r.Provider] || oldBuiltIn.MatchString(r.Provider) {
			continue
		}
		seen[r.Provider] = true
		address := ""
		if match := providerInState.FindStringSubmatch(r.Provider); match != nil {
			address = match[1]
		}
		switch provider, err := lockfile.ParseAddress(address, b.release.Engine); {
		case err != nil && !b.release.Has(feature.StrictStateProviders) && !legacyProvider.MatchString(r.Provider):
			// init passes over such a resource.
		case err != nil:
			shown := source.Redact(r.Provider)
			b.graph.addFault(root, diag.Diagnostic{
				Pos:     diag.Start(name),
				Message: fmt.Sprintf("the local state names %q, which is not a provider's full address", shown),
				Hint:    "delete the file if a backend holds the state, or else run state replace-provider",
			})
		case !provider.BuiltIn():
			root.Providers = append(root.Providers, Requirement{
				Provider: b.migrateProvider(provider),
				Origin:   tfdir.InState,
				Version:  tffile.Constraint{Pos: diag.Start(name)},
			})
		}
	}
}

// migrateProvider moves a provider of the state to OpenTofu's registry.
// OpenTofu does the same, unless the configuration names that provider at Terraform's registry.
func (b *builder) migrateProvider(provider lockfile.Address) lockfile.Address {
	named := slices.ContainsFunc(b.graph.Modules, func(m *Module) bool {
		return slices.ContainsFunc(m.Providers, func(r Requirement) bool { return r.Provider == provider })
	})
	if provider.Host == lockfile.Terraform.Host() && !named {
		provider.Host = b.release.Engine.Host()
	}
	return provider
}
