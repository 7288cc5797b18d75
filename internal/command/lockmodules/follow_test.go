package lockmodules

import (
	"maps"
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/modules"
)

// rootCalling returns a root that calls a module of the test registry.
func rootCalling(module string) string {
	return backend + gathertest.Call("m", "acme/"+module+"/aws")
}

func openOnline(t *testing.T, files gathertest.Files, paths ...string) *gather.Gatherer {
	opts := gathertest.Options()
	opts.Online = true
	opts.Paths = paths
	return files.Open(t, opts)
}

// recordedRepository returns two roots, a and b, with a module lock that has the modules a and b at 1.0.0.
// The registry has since published 1.1.0 of those, and of c.
func recordedRepository(t *testing.T) gathertest.Files {
	server := useRegistry(t)
	publish := func(version string) {
		for _, module := range []string{"acme/a/aws", "acme/b/aws", "acme/c/aws"} {
			server.PublishModule(module, version, map[string]string{"main.tf": "# " + module + version})
		}
	}
	publish("1.0.0")
	files := gathertest.Files{"a/main.tf": rootCalling("a"), "b/main.tf": rootCalling("b")}
	plan, err := NewPlan(t.Context(), openOnline(t, files))
	if err != nil || len(plan.edits) != 1 || plan.result.Has(edit.Refused) {
		t.Fatalf("got %+v, %v", plan, err)
	}
	files[modules.LockName] = string(plan.edits[0].New)
	publish("1.1.0")
	return files
}

// changesIn returns the changes that some edits make to the module lock.
func changesIn(t *testing.T, edits []safewrite.Edit) (changes []string) {
	for _, e := range edits {
		before, err := modules.ParseLock(modules.LockName, e.Old)
		if err != nil {
			t.Fatal(err)
		}
		after, err := modules.ParseLock(modules.LockName, e.New)
		if err != nil {
			t.Fatal(err)
		}
		changes = append(changes, changesBetween(before, after, resolvedTo)...)
	}
	return changes
}

const (
	movedA    = "moved registry.terraform.io/acme/a/aws from 1.0.0 to 1.1.0"
	droppedB  = "dropped registry.terraform.io/acme/b/aws, which no root uses"
	recordedC = "recorded registry.terraform.io/acme/c/aws as 1.1.0"
)

func TestRecordsAreKeptForRootsThatWereNotRead(t *testing.T) {
	recorded := recordedRepository(t)
	for _, test := range []struct {
		name    string
		changed gathertest.Files
		paths   []string
		want    []string
	}{
		{name: "every root is read", changed: gathertest.Files{"b/main.tf": ""}, want: []string{movedA, droppedB}},
		{name: "one root is asked for", paths: []string{"a"}, want: []string{movedA}},
		{
			name:    "a root is excluded",
			changed: gathertest.Files{".lockaudit.hcl": `exclude = ["b"]`},
			want:    []string{movedA},
		},
		{
			name:    "a local module is missing",
			changed: gathertest.Files{"b/main.tf": backend + gathertest.Call("m", "./gone")},
			want:    []string{movedA},
		},
	} {
		files := maps.Clone(recorded)
		maps.Copy(files, test.changed)
		plan, err := NewPlan(t.Context(), openOnline(t, files, test.paths...))
		if err != nil {
			t.Fatal(err)
		}
		if got := changesIn(t, plan.edits); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestFollow(t *testing.T) {
	recorded := recordedRepository(t)
	for _, test := range []struct {
		name    string
		b       string // the module that the root b calls
		renewed string // the root whose call is renewed
		noLock  bool
		want    []string
	}{
		{name: "newer releases alone change nothing", b: "b"},
		{name: "a renewed call", b: "b", renewed: "a", want: []string{movedA}},
		{name: "another call", b: "c", want: []string{recordedC, droppedB}},
		{name: "no module lock", b: "c", noLock: true},
	} {
		files := maps.Clone(recorded)
		files["b/main.tf"] = rootCalling(test.b)
		if test.noLock {
			delete(files, modules.LockName)
		}
		g := openOnline(t, files)
		roots, err := g.Roots(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		edits, err := Follow(g, roots, func(r *facts.Root, _ *modules.Call) bool { return r.Path() == test.renewed })
		if got := changesIn(t, edits); err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, %v; want %q", test.name, got, err, test.want)
		}
	}
}
