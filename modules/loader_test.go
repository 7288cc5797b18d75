package modules_test

import (
	"maps"
	"reflect"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/lockaudit/lockaudit/modules"
)

func TestUnitKeepsToTheTopOfEachCall(t *testing.T) {
	loader := modules.NewLoader(fstest.MapFS{
		"repo/pin":                      {Data: []byte(">= 1.9")},
		"repo/live/unit/main.tf":        {},
		"repo/live/unit/terragrunt.hcl": {Data: []byte(`terraform_version_constraint = file("../../pin")`)},
	})
	for _, top := range []string{"repo", "repo/live", "repo"} {
		g := loader.Unit("repo/live/unit", top, tofu)
		if read := len(g.Modules[0].RequiredVersion) == 1; read != (top == "repo") || g.Whole() != read {
			t.Errorf("within %s: constraints %v, gaps %v", top, g.Modules[0].RequiredVersion, g.Gaps)
		}
	}
	if g := loader.Unit("repo", "repo", tofu); g != nil {
		t.Errorf("a folder with no terragrunt.hcl gives %+v", g)
	}
}

// Each module is fetched ahead, and again when its turn comes.
// While the graph waits for a, only the fetch ahead asks for b.
func TestNoFetchOutlivesItsGraph(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var running, askedForB atomic.Int32
		opts := tofu
		opts.Fetch = func(source, _ string) modules.Download {
			running.Add(1)
			defer running.Add(-1)
			if source == "acme/b/null" && askedForB.Add(1) == 1 {
				time.Sleep(time.Hour)
			}
			time.Sleep(time.Second)
			return modules.Download{Files: fstest.MapFS{"main.tf": {}}, Version: "1.0.0"}
		}
		g := graph(map[string]string{"root/main.tf": call("a", `"acme/a/null"`) + call("b", `"acme/b/null"`)}, opts)
		if !g.Whole() || running.Load() > 0 {
			t.Errorf("gaps %v, and %d fetches still run", g.Gaps, running.Load())
		}
	})
}

var twoRemoteCalls = map[string]string{
	"root/main.tf": call("a", `"acme/a/null"`, `version = "~> 1.0"`) + call("b", `"acme/b/null"`),
}

// fetched returns the graph of twoRemoteCalls, of whose modules only the first is published.
func fetched() *modules.Graph {
	online := tofu
	online.Fetch = func(source, _ string) modules.Download {
		if source == "acme/b/null" {
			return modules.Download{Err: &modules.Diagnostic{Kind: modules.Unavailable, Message: "it is not published"}}
		}
		return modules.Download{
			Files:   fstest.MapFS{"main.tf": {Data: []byte(`provider "aws" { version = "~> 5.0" }`)}},
			Version: "1.2.0",
			Hash:    "m1:a",
		}
	}
	return graph(twoRemoteCalls, online)
}

func TestAFaultOfADownloadIsPutAtItsCall(t *testing.T) {
	g := fetched()
	f := g.Faults
	if len(f) != 1 || f[0].Kind != modules.Unavailable || f[0].Module != g.Modules[0] || f[0].Pos.Line != 6 {
		t.Errorf("faults %+v", f)
	}
}

func TestALockStandsInForADownload(t *testing.T) {
	var recorded, filled modules.Lock
	recorded.Record(fetched())
	filled.Fill(&recorded)
	offline := tofu
	var err error
	offline.Lock, err = modules.ParseLock(modules.LockName, filled.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	all := maps.Collect(offline.Lock.All())
	if len(all) != 1 || all["registry.opentofu.org/acme/a/null ~> 1.0"].Version != "1.2.0" {
		t.Errorf("the lock has %v", all)
	}

	g := graph(twoRemoteCalls, offline)
	a := g.Modules[0].Calls[0]
	pin, _ := a.Pin()
	isRange := pin == modules.Range && a.Source.Kind == modules.Registry
	if !isRange || a.Locked.Hash != "m1:a" || a.Caller != g.Modules[0] {
		t.Errorf("the call is %+v, and pinned as %s", a, pin)
	}
	m := a.Target
	isRecorded := m.Package.Name == "acme/a/null@1.2.0" && m.Providers[0].Version.Text == "~> 5.0"
	if m != g.Modules[1] || m.Via != a || !isRecorded {
		t.Errorf("the module is %+v", m)
	}
	if len(g.Gaps) != 1 || g.Gaps[0].Kind != modules.NotInstalled {
		t.Errorf("gaps %+v", g.Gaps)
	}
}

func TestEachLoaderSurveysItsOwnFiles(t *testing.T) {
	before := modules.NewLoader(fstest.MapFS{"root/main.tf": {Data: []byte(call("a", `"../a"`))}, "a/main.tf": {}})
	after := before.Beside(fstest.MapFS{"root/main.tofu": {Data: []byte(`provider "aws" {}`)}})
	for loader, want := range map[*modules.Loader]modules.Survey{
		before: {Calls: []string{"a"}}, after: {Providers: true, Tofu: true},
	} {
		if got, found := loader.Survey("root"); !found || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
