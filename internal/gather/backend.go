package gather

import (
	"bytes"
	"cmp"
	"os"

	"github.com/hashicorp/hcl/v2"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/lockaudit/lockaudit/internal/discover"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// hostedByHashiCorp is the host that a cloud block or a remote backend means if it names none.
const hostedByHashiCorp = "app.terraform.io"

// backends reads the backend blocks of roots. It parses the files again each time, since few roots need it.
type backends struct {
	ws        *workspace.Workspace
	pipelines discover.Pipelines
}

// askerAt returns the engine and version with which a root asks the registry at a host. For localterraform.com it
// adds the host of the root's backend, which that name stands for.
func (b backends) askerAt(s facts.Setup, host string) registry.Program {
	program := registry.Program{Engine: s.Engine.Name, Version: s.Engine.Version}
	if host != registry.GenericHost {
		return program
	}
	if backend := b.find(s); backend != nil {
		name, _ := svchost.ForComparison(hostOf(backend)) // an invalid name gives ""
		program.Backend = name.String()
	}
	return program
}

// keepsStateElsewhere reports whether a root has any backend but the local one with its default settings.
func (b backends) keepsStateElsewhere(s facts.Setup) bool {
	backend := b.find(s)
	if backend == nil {
		return false
	}
	settings, _ := backend.Body.JustAttributes()
	return backend.Type == "cloud" || backend.Labels[0] != "local" || len(settings) > 0
}

// find returns a root's backend or cloud block, or nil.
func (b backends) find(s facts.Setup) (backend *hcl.Block) {
	list := b.pipelines.For(s.Dir).Lister(tffile.NewReader(b.ws.Tree).List, s.Dir)
	for _, ref := range tffile.ReadBy(s.Engine.Release(), list(s.Dir, filename.Config)) {
		src, _ := b.ws.Read(ref.Target) // the graph reports what cannot be read
		if !bytes.Contains(src, []byte("backend")) && !bytes.Contains(src, []byte("cloud")) {
			continue
		}
		if found := backendIn(ref.Target, src, ref.JSON); found != nil && (backend == nil || ref.Override()) {
			backend = found
		}
	}
	return backend
}

// backendIn returns the first backend or cloud block in a file, or nil if it has none or does not parse.
func backendIn(name string, src []byte, isJSON bool) *hcl.Block {
	if syntax.CheckLength(src, isJSON) != nil {
		return nil
	}
	body, fault := syntax.Parse(name, src, isJSON)
	if fault != nil {
		return nil
	}
	wanted := []hcl.BlockHeaderSchema{{Type: "cloud"}, {Type: "backend", LabelNames: []string{"type"}}}
	for _, settings := range blocksIn(body, hcl.BlockHeaderSchema{Type: "terraform"}) {
		if found := blocksIn(settings.Body, wanted...); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// blocksIn returns the blocks of some types in a body, and ignores all else in it.
func blocksIn(body hcl.Body, wanted ...hcl.BlockHeaderSchema) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: wanted})
	return content.Blocks
}

// hostOf returns the host of a cloud block or a remote backend. It is "" for any other backend, or if it is not known.
func hostOf(backend *hcl.Block) string {
	content, _, _ := backend.Body.PartialContent(&hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "hostname"}, {Name: "organization"}},
	})
	hostname := content.Attributes["hostname"]
	switch {
	case backend.Type == "backend" && backend.Labels[0] != "remote":
		return ""
	case hostname != nil:
		value, _ := eval.Evaluate(hostname.Expr, nil) // a value that is not a constant gives ""
		host, _ := syntax.AsString(value)
		return host
	case backend.Type == "cloud":
		return cmp.Or(os.Getenv("TF_CLOUD_HOSTNAME"), hostedByHashiCorp)
	case content.Attributes["organization"] == nil:
		return "" // the settings come from -backend-config, and the host may be among them
	}
	return hostedByHashiCorp
}
