package gather

import (
	"bytes"
	"cmp"
	"os"

	"github.com/hashicorp/hcl/v2"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/eval"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// hostedByHashiCorp is the host that a cloud block or a remote backend means if it names none.
const hostedByHashiCorp = "app.terraform.io"

// backendHost returns the host of the cloud block or remote backend of a root, or "".
func (g *Graphs) backendHost(r *facts.Root) string {
	backend := g.backendOf(r)
	if backend == nil {
		return ""
	}
	host, _ := svchost.ForComparison(hostOf(backend)) // an invalid name gives ""
	return host.String()
}

// StateUnseen reports whether a root's state lies where lockaudit does not read it, and so may hold any provider's
// resources.
func (g *Graphs) StateUnseen(r *facts.Root) bool {
	if g.working != nil &&
		(g.working.StateUnseen(r) || g.working.ws.Has(r.Dir, filename.State) && !g.ws.Has(r.Dir, filename.State)) {
		return true
	}
	if r.Kind.Assembled() || g.ws.Has(r.Dir, filename.Workspaces) {
		return true
	}
	backend := g.backendOf(r)
	if backend == nil {
		return false
	}
	settings, _ := backend.Body.JustAttributes()
	return backend.Type == "cloud" || backend.Labels[0] != "local" || len(settings) > 0
}

// backendOf returns a root's backend or cloud block, or nil. It parses the files again, since few roots need to know.
func (g *Graphs) backendOf(r *facts.Root) (backend *hcl.Block) {
	list := g.finder.Pipeline(r.Dir).Lister(tffile.NewReader(g.ws.Tree).List, r.Dir)
	for _, ref := range tffile.ReadBy(feature.ReleaseOf(r.Engine.Name, r.Engine.Version),
		list(r.Dir, filename.Config)) {
		src, _ := g.ws.Read(ref.Target) // the graph reports what cannot be read
		if !bytes.Contains(src, []byte("backend")) && !bytes.Contains(src, []byte("cloud")) {
			continue
		}
		if found := backendIn(ref.Target, src, ref.JSON); found != nil && (backend == nil || ref.Override()) {
			backend = found
		}
	}
	return backend
}

func backendIn(name string, src []byte, isJSON bool) *hcl.Block {
	if syntax.CheckLength(src, isJSON) != nil {
		return nil
	}
	body, problem := syntax.Parse(name, src, isJSON)
	if problem != nil {
		return nil
	}
	for _, settings := range blocks(body, hcl.BlockHeaderSchema{Type: "terraform"}) {
		if found := blocks(settings.Body, hcl.BlockHeaderSchema{Type: "cloud"},
			hcl.BlockHeaderSchema{Type: "backend", LabelNames: []string{"type"}}); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

func blocks(body hcl.Body, wanted ...hcl.BlockHeaderSchema) hcl.Blocks {
	content, _, _ := body.PartialContent(&hcl.BodySchema{Blocks: wanted})
	return content.Blocks
}

func hostOf(backend *hcl.Block) string {
	content, _, _ := backend.Body.PartialContent(&hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{{Name: "hostname"}, {Name: "organization"}},
	})
	switch hostname := content.Attributes["hostname"]; {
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
