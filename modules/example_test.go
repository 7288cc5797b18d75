package modules_test

import (
	"fmt"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// This loads a root that calls two modules. They agree on a range for one provider, and conflict over another.
func Example() {
	fsys := fstest.MapFS{
		"live/main.tf": {Data: []byte(`
			terraform {
				required_providers {
					aws    = { source = "hashicorp/aws", version = ">= 5.0" }
					random = { source = "hashicorp/random", version = ">= 2.0" }
				}
			}
			module "network" { source = "../network" }
			module "legacy" { source = "../legacy" }`)},
		"network/main.tf": {Data: []byte(`
			terraform {
				required_providers {
					aws    = { source = "hashicorp/aws", version = "~> 5.40" }
					random = { source = "hashicorp/random", version = "~> 3.6" }
				}
			}`)},
		"legacy/main.tf": {Data: []byte(`
			terraform {
				required_providers {
					random = { source = "hashicorp/random", version = "< 3.0" }
				}
			}`)},
	}
	graph := modules.NewLoader(fsys).Graph("live", modules.Options{Engine: lockfile.Terraform})
	if !graph.Whole() {
		fmt.Println("not every requirement was seen:", graph.Faults, graph.Gaps)
	}

	providers := graph.Providers()
	for _, name := range []string{"aws", "random"} {
		requirements := providers[lockfile.Address{Host: "registry.terraform.io", Namespace: "hashicorp", Type: name}]
		fmt.Println(name)
		for _, r := range requirements {
			fmt.Printf("  %s in %s\n", r.Constraint, r.Pos.Filename)
		}
		fmt.Println("  together:", requirements.Intersection())
		for _, r := range requirements.Conflict() {
			fmt.Printf("  conflict: %s asks for %s\n", r.Module.Path(), r.Constraint)
		}
	}
	// Output:
	// aws
	//   >= 5.0 in live/main.tf
	//   ~> 5.40 in network/main.tf
	//   together: >= 5.40.0, < 6.0.0
	// random
	//   >= 2.0 in live/main.tf
	//   ~> 3.6 in network/main.tf
	//   < 3.0 in legacy/main.tf
	//   together: nothing
	//   conflict: module.network asks for ~> 3.6
	//   conflict: module.legacy asks for < 3.0
}

func ExampleLoader_Graph() {
	fsys := fstest.MapFS{
		"live/main.tf": {Data: []byte(`module "dns" { source = "../dns" }`)},
		"dns/main.tf":  {Data: []byte(`provider "aws" { version = "~> 5.0" }`)},
	}
	for _, m := range modules.NewLoader(fsys).Graph("live", modules.Options{Engine: lockfile.Terraform}).Modules {
		for _, need := range m.Providers {
			fmt.Println(m.Path(), "needs", need.Provider, need.Version.Text, "at", need.Version.Pos)
		}
	}
	// Output: module.dns needs registry.terraform.io/hashicorp/aws ~> 5.0 at dns/main.tf:1:28
}
