package shape

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
)

// retiredProvisioners refuses the types of provisioner that the engines no longer have.
func retiredProvisioners(types ...string) rule {
	return func(c checker, n *node) {
		if slices.Contains(types, n.Labels[0]) {
			message := fmt.Sprintf("the %s provisioner is no longer part of the engine", n.Labels[0])
			c.refuse(n.LabelRanges[0], message, "use local-exec or remote-exec")
		}
	}
}

// runsOnDestroy reports whether a provisioner runs when its resource is destroyed.
func (n *node) runsOnDestroy() bool {
	when := n.value("when")
	return when != nil && hcl.ExprAsKeyword(asReference(when)) == "destroy"
}

// destroyProvisioner checks that a provisioner with when = destroy, and its connection,
// refer only to self and the like.
func destroyProvisioner(c checker, n *node) {
	if n.runsOnDestroy() {
		for _, block := range append(n.inner("connection"), n) {
			c.usesOnlySelf(block)
		}
	}
}

// destroyConnection checks a resource's own connection, which its provisioners share.
func destroyConnection(c checker, n *node) {
	if slices.ContainsFunc(n.inner("provisioner"), (*node).runsOnDestroy) {
		for _, block := range n.inner("connection") {
			c.usesOnlySelf(block)
		}
	}
}

// usesOnlySelf refuses what may be gone by the time that a resource is destroyed.
func (c checker) usesOnlySelf(n *node) {
	attrs, _ := n.Body.JustAttributes() // the diagnostics only say that there are blocks too
	for _, attr := range syntax.InOrder(attrs) {
		for _, ref := range attr.Expr.Variables() {
			refusing := listed
			switch name := RefName(ref); {
			case n.arg(attr.Name) != nil, name == "count.index", name == "each.key",
				slices.Contains([]string{"self", "path", "terraform"}, ref.RootName()):
				continue
			case ref.RootName() == "tofu":
				refusing = tf.All()
			}
			message := "a provisioner with when = destroy cannot use " + RefName(ref)
			const hint = "keep the value in an argument of the resource, and read it through self"
			c.in(refusing).refuse(attr.Expr.Range(), message, hint)
			break
		}
	}
}

// provisionersOfRemoved requires when = destroy of each provisioner in a removed block, and allows none for a module.
// first is the releases that introduced them.
func provisionersOfRemoved(first feature.Since) rule {
	return func(c checker, n *node) {
		c = c.in(first.Releases())
		from, _ := n.address("from")
		for _, block := range n.inner("provisioner") {
			if from.kind == aModule {
				c.refuse(block.DefRange, "a module that is removed cannot have a provisioner", "")
			} else if !block.runsOnDestroy() {
				c.refuse(block.DefRange, "a provisioner in a removed block must have when = destroy", "")
			}
		}
	}
}
