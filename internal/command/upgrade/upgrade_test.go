package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/change"
	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/solver"
)

type files = gathertest.Files

// root makes a folder count as a root.
const root = "provider \"terraform\" {}\n"

// startRegistry publishes hashicorp/null and acme/net/aws, and points the environment at the test registry.
// Version 2.0.0 of the module has lost the variable "old", and version 3.0.0 requires the variable "new" too.
func startRegistry(t *testing.T) *registrytest.Server {
	server := registrytest.Start(t)
	server.Publish("hashicorp/null", "1.0.0", "2.0.0")
	const old = "variable \"old\" { default = 1 }"
	releases := map[string]string{"1.0.0": old, "1.1.0": old, "2.0.0": "", "3.0.0": `variable "new" {}`}
	for version, code := range releases {
		server.PublishModule("acme/net/aws", version, map[string]string{"main.tf": code})
	}
	server.Setenv("PATH=")
	return server
}

func open(t *testing.T, given files, paths ...string) *gather.Gatherer {
	opts := gathertest.Options()
	opts.Online, opts.Paths = true, paths
	opts.EngineVersion = "1.9.0" // whose init does not check the arguments of a call
	return given.Open(t, opts)
}

// calling returns a root that calls acme/net/aws with some arguments.
func calling(arguments ...string) files {
	return files{"main.tf": root + gathertest.Call("net", "acme/net/aws", arguments...)}
}

// describe returns the summary, the edits, the warnings and the diagnostics of a draft, a line for each.
func describe(t *testing.T, draft *change.Draft, err error) string {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	result := draft.Preview()
	lines := []string{result.Summary}
	for _, e := range result.Edits {
		lines = append(lines, fmt.Sprintf("%s: %s to %s", e.File, e.From, e.To))
	}
	for _, n := range result.Warnings {
		lines = append(lines, "warning: "+n.Text)
	}
	for _, d := range result.Diagnostics {
		lines = append(lines, fmt.Sprintf("%s %v: %s", d.Status, d.Roots, d.Reason))
	}
	return strings.Join(lines, "\n")
}

func TestTheEditsOfAnUpgrade(t *testing.T) {
	startRegistry(t)
	sharing := func(code string) files {
		call := root + gathertest.Call("m", "../m")
		return files{"dev/main.tf": call, "prod/main.tf": call, "m/main.tf": code}
	}
	for _, c := range []struct {
		name, command string
		given         files
		want          string
	}{{
		"a constraint moves", "null", sharing(gathertest.Need("null", "~> 1.0")),
		"Would move hashicorp/null to 2.0.0.\nm/main.tf: ~> 1.0 to ~> 2.0",
	}, {
		"one that admits the version stays", "null", sharing(gathertest.Need("null", ">= 1.0")),
		"Would move hashicorp/null to 2.0.0.",
	}, {
		"one that a root which stays reads too is widened", "null dev",
		with(sharing(gathertest.Need("null", "~> 1.0")), "prod/.terraform.lock.hcl", gathertest.Lock("null", "1.0.0")),
		"Would move hashicorp/null to 2.0.0.\nm/main.tf: ~> 1.0 to >= 1.0, < 3.0",
	}, {
		"a version that is not published", "null@9", sharing(gathertest.Need("null", "~> 1.0")),
		"Cannot move hashicorp/null.\nrefused [dev prod]: hashicorp/null has no release 9",
	}, {
		"a call keeps its range", "acme/net/aws@2", calling(`version = "~> 1.0"`),
		"Would move acme/net/aws to 2.0.0.\nmain.tf: ~> 1.0 to ~> 2.0",
	}, {
		"a call that is there already", "acme/net/aws@2", calling(`version = "2.0.0"`),
		"acme/net/aws is at 2.0.0 already.",
	}, {
		"a call that a root which stays reads too", "acme/net/aws@2 dev",
		sharing(gathertest.Call("net", "acme/net/aws", `version = "1.0.0"`)),
		"Cannot move acme/net/aws to 2.0.0.\nrefused [dev]: " +
			"the call module.net is shared with prod, which you did not ask to move",
	}, {
		"an argument that no longer fits", "acme/net/aws@2", calling(`version = "1.0.0"`, "old = 2"),
		"Cannot move acme/net/aws to 2.0.0.\nrefused [.]: " +
			`with acme/net/aws 2.0.0, module.net sets old, which is no variable of that module`,
	}, {
		"a variable that is newly required", "acme/net/aws@3", calling(`version = "2.0.0"`),
		"Cannot move acme/net/aws to 3.0.0.\nrefused [.]: " +
			`with acme/net/aws 3.0.0, module.net does not set new, which that module requires`,
	}, {
		"an argument that did not fit before either", "acme/net/aws@2", calling(`version = "1.0.0"`, "stray = 2"),
		"Would move acme/net/aws to 2.0.0.\nmain.tf: 1.0.0 to 2.0.0",
	}} {
		t.Run(c.name, func(t *testing.T) {
			words := strings.Fields(c.command)
			target, _ := dependency.ParseTarget(words[0])
			request := Request{Targets: []dependency.Target{target}}
			draft, err := Plan(t.Context(), open(t, c.given, words[1:]...), request)
			if got := describe(t, draft, err); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func with(given files, name, content string) files {
	given[name] = content
	return given
}

func TestTheEditsOfAPin(t *testing.T) {
	startRegistry(t)
	for name, c := range map[string]struct {
		given files
		want  string
	}{
		"a range":          {calling(`version = "~> 1.0"`), "Would pin 1 module call.\nmain.tf: ~> 1.0 to 1.1.0"},
		"no version":       {calling("new = 1"), "Would pin 1 module call.\nmain.tf:  to 3.0.0"},
		"an exact version": {calling(`version = "1.0.0"`), "No module call floats."},
		"a generated file": {
			files{"main.tf": "# @generated\n" + calling(`version = "~> 1.0"`)["main.tf"]},
			"No more module calls can be pinned.\n" +
				"warning: the version of module.net at main.tf:5 is in a generated file: it selects 1.1.0 now",
		},
	} {
		t.Run(name, func(t *testing.T) {
			draft, err := PlanPins(t.Context(), open(t, c.given), PinOptions{})
			if got := describe(t, draft, err); got != c.want {
				t.Errorf("got\n%s\nwant\n%s", got, c.want)
			}
		})
	}
}

func TestASearchThatGivesUpIsNoRefusal(t *testing.T) {
	startRegistry(t)
	base, err := change.Begin(t.Context(), open(t, calling(`version = "1.0.0"`)), nil)
	if err != nil {
		t.Fatal(err)
	}
	request := Request{Targets: []dependency.Target{{Name: "net", Version: "1"}}}
	j := job{request, base, dependency.NewCatalog(base.Gatherer)}
	goals, _ := j.goals(t.Context())
	a, _ := j.attempt(t.Context(), goals, nil)
	got := describe(t, a.Draft, a.logFailure(t.Context(), solver.ErrLimit))
	const want = "\nunanswered [.]: the search gave up after trying 1000000 releases for one decision, " +
		"so there may still be a solution"
	if got != want {
		t.Errorf("got %q", got)
	}
}
