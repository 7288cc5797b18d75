package drift

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
)

type root = snapshot.Root

const aws = "registry.terraform.io/hashicorp/aws"

// machine returns the snapshot of a machine that has run init in each of its roots.
func machine(label, platform string, roots int) *snapshot.Snapshot {
	s := &snapshot.Snapshot{Label: label, Platform: platform, Commit: "c0", Searched: []string{"."}}
	for n := range roots {
		s.Roots = append(s.Roots, root{
			Path:          fmt.Sprint("envs/r", n),
			Engine:        lockfile.Terraform,
			EngineVersion: "1.15.5",
			Lock:          snapshot.LockCommitted,
			DevOverrides:  []snapshot.DevOverride{},
			InitArgs:      []snapshot.InitArg{},
			IgnoredFiles:  []snapshot.IgnoredFile{},
			Providers: []snapshot.Provider{{
				Address:   aws,
				Locked:    "5.0.0",
				Selected:  "5.0.0",
				Installed: []string{"5.0.0"},
				Hashes:    []lockfile.Hash{"h1:linux", "h1:mac", "zh:1"},
				Package: snapshot.Package{
					Version: "5.0.0", Platform: platform, Hash: lockfile.Hash("h1:" + platform),
				},
			}},
			Modules: []snapshot.Module{
				{
					Call:       "module.net",
					Kind:       source.Registry,
					Source:     "a/net/x",
					Constraint: "~> 1.0",
					Pin:        source.Range,
					Installed:  true,
					Version:    "1.4.0",
					Hash:       "m1:net",
				},
				{
					Call:      "module.net.module.tag",
					Inside:    "module.net",
					Kind:      source.Git,
					Source:    "git::t?ref=v2",
					Pin:       source.Tag,
					Installed: true,
					Commit:    "t2",
					Hash:      "m1:tag",
				},
				{
					Call:      "module.zip",
					Kind:      source.HTTP,
					Source:    "https://example.com/m.zip",
					Pin:       source.Unpinned,
					Installed: true,
					Hash:      "m1:zip",
				},
			},
		})
	}
	return s
}

func compare(t *testing.T, snapshots ...*snapshot.Snapshot) *Report {
	t.Helper()
	var fleet Fleet
	for i, s := range snapshots {
		fleet.Add(fmt.Sprint(i, ".json"), s)
	}
	r, err := fleet.Compare()
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func uninitialise(r *root) {
	r.Providers[0].Installed, r.Providers[0].Package = nil, snapshot.Package{}
	for i := range r.Modules {
		m := &r.Modules[i]
		m.Installed, m.Version, m.Commit, m.Hash = false, "", "", ""
	}
}

// harmless lists the ways in which machines may differ without having drifted.
var harmless = []func(*root){
	uninitialise,
	func(r *root) {
		uninitialise(r)
		r.Lock, r.Engine, r.Providers[0] = snapshot.LockMissing, lockfile.OpenTofu, snapshot.Provider{Address: aws}
	},
	func(r *root) { r.Providers[0].Package = snapshot.Package{} }, // only get was run
	func(r *root) { r.Providers[0].Installed = []string{"4.0.0", "5.0.0", "6.0.0"} },
	func(r *root) { r.Providers[0].Package.Hash = "" },
	func(r *root) { r.EngineVersion, r.Providers[0].Selected = "", "" },
	func(r *root) { r.Lock = snapshot.LockModified }, // only a comment in the lock file was edited
	func(r *root) { r.Modules[1].Commit = "" },
	func(r *root) { r.Modules = r.Modules[:2] },
	func(r *root) { r.DevOverrides = nil }, // the CLI config file could not be read
	func(r *root) { r.DevOverrides, r.InitArgs, r.IgnoredFiles = nil, nil, nil },
}

// Each of these changes must be reported as exactly one difference, with no second difference that follows from it.
var changes = []struct {
	kind           Kind
	subject, cause string
	apply          func(*root)
}{
	{EngineVersion, "terraform", "different releases", func(r *root) { r.EngineVersion = "1.5.7" }},
	{EngineVersion, "engine", "different engines", func(r *root) {
		p := &r.Providers[0]
		r.Engine = lockfile.OpenTofu
		p.Address = "registry.opentofu.org/hashicorp/aws"
		r.Modules[0].Hash = "m1:packed otherwise"
		p.Hashes, p.Package.Hash = []lockfile.Hash{"h1:tofu", "h1:tofu on a mac"}, "h1:tofu"
	}},
	{LockedVersion, aws, "rewritten on odd", func(r *root) {
		p := &r.Providers[0]
		r.Lock, p.Locked, p.Selected, p.Package.Version = snapshot.LockModified, "6.0.0", "6.0.0", "6.0.0"
		p.Hashes, p.Package.Hash = []lockfile.Hash{"h1:six", "h1:six on a mac"}, "h1:six"
	}},
	{LockedVersion, aws, "a wrapper", func(r *root) { r.Providers[0].Selected = "4.0.0" }},
	{LockedVersion, lockfile.Name, "on odd is deleted or cannot be read", func(r *root) {
		p := &r.Providers[0]
		r.Lock, p.Locked, p.Selected, p.Hashes = snapshot.LockInvalid, "", "", nil
	}},
	{LockHashes, aws, "rewritten on odd", func(r *root) {
		r.Lock, r.Providers[0].Hashes = snapshot.LockModified, []lockfile.Hash{"h1:linux", "h1:mac", "zh:2"}
	}},
	{InstalledVersion, aws, "not been run on odd", func(r *root) { r.Providers[0].Package.Version = "4.0.0" }},
	{PackageContent, aws, "on odd is not the one", func(r *root) { r.Providers[0].Package.Hash = "h1:edited" }},
	{ModuleVersion, "module.net", "newest version in ~> 1.0", func(r *root) {
		r.Modules[0].Version, r.Modules[0].Hash = "1.0.0", "m1:old"
		r.Modules[1].Source, r.Modules[1].Commit, r.Modules[1].Hash = "git::t?ref=v1", "t1", "m1:old tag"
	}},
	{ModuleVersion, "module.net", "not been run on odd", func(r *root) {
		r.Modules[0] = snapshot.Module{Call: "module.net", Outdated: "0.9.0"}
	}},
	{ModuleVersion, "module.net", "the call itself differs", func(r *root) {
		r.Modules[0].Constraint = "2.0.0"
		r.Modules[0].Version = "2.0.0"
	}},
	{ModuleVersion, "module.net.module.tag", "tag that has been moved", func(r *root) { r.Modules[1].Commit = "t3" }},
	{ModuleContent, "module.net", "edited by hand", func(r *root) { r.Modules[0].Hash = "m1:edited" }},
	{ModuleContent, "module.zip", "whatever its address holds", func(r *root) { r.Modules[2].Hash = "m1:newer" }},
	{DevOverride, aws, "on odd runs a local build", func(r *root) {
		r.DevOverrides = []snapshot.DevOverride{{Address: aws, Setting: "dev_overrides"}}
		r.Providers[0].Package.Version = "4.0.0" // some releases do not install an overridden provider
	}},
	{InitArguments, "-upgrade", "TF_CLI_ARGS_init", func(r *root) { r.InitArgs = []snapshot.InitArg{"-upgrade"} }},
	{IgnoredFile, "override.tf", "is read on odd", func(r *root) {
		r.IgnoredFiles = []snapshot.IgnoredFile{{Path: "override.tf", Outline: "0a"}}
	}},
}

// The one real change is found, and nothing else, whatever the order of the machines and their harmless differences.
func TestExactlyTheChangeIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 50 * len(changes) {
		all := []*snapshot.Snapshot{machine("odd", "linux", 3), machine("a", "linux", 3), machine("b", "linux", 3)}
		for n := range random.IntN(6) {
			s := machine(fmt.Sprint("noisy", n), []string{"linux", "mac"}[random.IntN(2)], 3)
			for i := range s.Roots {
				harmless[random.IntN(len(harmless))](&s.Roots[i])
			}
			all = append(all, s)
		}
		changed := &all[0].Roots[1]
		random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		if r := compare(t, all...); len(r.Differences)+len(r.MissingHashes) > 0 {
			t.Fatalf("round %d: false drift: %+v %+v", round, r.Differences, r.MissingHashes)
		}
		change := changes[round%len(changes)]
		change.apply(changed)
		r := compare(t, all...)
		if len(r.Differences) != 1 || len(r.MissingHashes) > 0 {
			t.Fatalf("round %d: want %s alone, got %+v %+v", round, change.kind, r.Differences, r.MissingHashes)
		}
		if d := r.Differences[0]; d.Root != changed.Path || d.Kind != change.kind || d.Subject != change.subject ||
			!strings.Contains(d.Cause, change.cause) || !slices.Equal(d.Odd, []string{"odd"}) {
			t.Fatalf("round %d: want %s of %s (%s), got %+v", round, change.kind, change.subject, change.cause, d)
		}
	}
}

func TestAPlatformWithNoH1(t *testing.T) {
	for _, c := range []struct {
		name         string
		ciLock       []lockfile.Hash
		onMac        func(*root)
		lacks, cause string
	}{
		{"the same lock on both", []lockfile.Hash{"h1:linux", "h1:other"}, func(*root) {}, "ci, laptop", ""},
		{"added by init", []lockfile.Hash{"h1:linux"}, func(r *root) {
			r.Lock, r.Providers[0].Hashes = snapshot.LockModified, []lockfile.Hash{"h1:linux", "h1:mac"}
		}, "ci", "init on laptop added the h1"},
		{"every h1 is another platform's", []lockfile.Hash{"h1:linux", "zh:1"}, uninitialise, "ci, laptop", ""},
		{"an h1 that may be its own", []lockfile.Hash{"h1:linux", "h1:other"}, uninitialise, "", ""},
		{"one package for all platforms", []lockfile.Hash{"h1:linux"}, func(r *root) {
			r.Providers[0].Package.Hash = "h1:linux"
		}, "", ""},
		{"no hashes", nil, func(*root) {}, "", ""},
	} {
		ci, laptop := machine("ci", "linux", 1), machine("laptop", "mac", 1)
		ci.Roots[0].Providers[0].Hashes, laptop.Roots[0].Providers[0].Hashes = c.ciLock, c.ciLock
		c.onMac(&laptop.Roots[0])
		r := compare(t, ci, laptop)
		lacks := strings.Join(distinct(r.MissingHashes, func(m MissingHash) string {
			return m.Platform + ": " + strings.Join(m.Locks, ", ")
		}), "; ")
		causes := strings.Join(distinct(r.Differences, func(d Difference) string { return d.Cause }), "; ")
		if strings.TrimPrefix(lacks, "mac: ") != c.lacks || !strings.HasPrefix(causes, c.cause) ||
			c.cause == "" && causes != "" {
			t.Errorf("%s: no h1 for %q; differences: %q", c.name, lacks, causes)
		}
	}
}

func TestHashesAddedOnPurposeNeedOnlyACommit(t *testing.T) {
	ci, laptop := machine("ci", "linux", 1), machine("laptop", "linux", 1)
	r := &laptop.Roots[0]
	r.Lock, r.Providers[0].Hashes = snapshot.LockModified, append(r.Providers[0].Hashes, "h1:windows")
	if ds := compare(t, ci, laptop).Differences; len(ds) != 1 ||
		!strings.HasPrefix(ds[0].Remedy, "commit it, or restore it") {
		t.Errorf("got %+v", ds)
	}
}

func TestWithNoMajorityNoMachineIsOdd(t *testing.T) {
	var all []*snapshot.Snapshot
	for _, version := range []string{"1.0.0", "1.0.0", "1.1.0", "1.2.0", "1.3.0"} {
		s := machine("ci", "linux", 1)
		s.Roots[0].Modules[0].Version = version
		all = append(all, s)
	}
	if ds := compare(t, all...).Differences; len(ds) != 1 || len(ds[0].Odd) > 0 {
		t.Errorf("got %+v", ds)
	}
}

func drawn(t *testing.T, r *Report) string {
	var out bytes.Buffer
	page := new(screen.Page)
	r.Draw(page)
	if err := page.Flush(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestOneCauseIsShownOnce(t *testing.T) {
	var all []*snapshot.Snapshot
	for n := range 50 {
		all = append(all, machine(fmt.Sprint("m", n), "linux", 70))
	}
	for i := range 70 {
		all[7].Roots[i].Modules[0].Version = "1.0.0"
		all[9].Roots[i].Providers[0].Package.Version = fmt.Sprintf("4.%d.0", i)
	}
	r := compare(t, all...)
	table := drawn(t, r)
	for _, want := range []string{
		"and 42 more machines", "envs/r0 and 69 more", "1.4.0     49 machines", "1.0.0 *   m7",
		"and 65 more rows, in 65 roots",
		"and likewise in 68 more roots", "140 differences, from 2 causes",
	} {
		if !strings.Contains(table, want) || strings.Count(table, "\n") > 40 {
			t.Fatalf("want %q, in at most 40 lines:\n%s", want, table)
		}
	}
	r.Unfolded = true
	if strings.Contains(drawn(t, r), " more") || strings.Count(drawn(t, r), "envs/r69 ") != 4 {
		t.Errorf("something is still folded:\n%s", drawn(t, r))
	}
}

func TestTextFromASnapshotStaysText(t *testing.T) {
	const markup = "<img src=x>|[a](b)\x1b[2J\n# ```"
	a, b := machine("a"+markup, "linux"+markup, 1), machine("b", "linux", 1)
	a.Commit, a.Roots[0].Path, b.Roots[0].Path = markup, markup, markup
	r := &a.Roots[0]
	r.EngineVersion, r.Gaps, r.Providers[0].Package.Version = markup, []string{markup}, markup
	r.Modules[0].Version, r.Modules[0].File, r.Modules[2].Source, r.Modules[2].Hash = markup, markup, markup, markup
	report := compare(t, a, b)
	var page, doc bytes.Buffer
	if err := errors.Join(report.WriteHTML(&page), report.WriteMarkdown(&doc)); err != nil {
		t.Fatal(err)
	}
	// Text in a code block is never read as markup.
	prose := regexp.MustCompile(`(?m)^    .*$`).ReplaceAllString(doc.String(), "")
	for _, c := range []struct {
		output string
		active []string
	}{
		{drawn(t, report), []string{"\x1b", "\n# "}},
		{page.String(), []string{"\x1b", "<img"}},
		{prose, []string{"\x1b", "\n# ", "<img", ";|", "[a]", "```"}},
	} {
		if !strings.Contains(c.output, "src=x") || slices.ContainsFunc(c.active, func(s string) bool {
			return strings.Contains(c.output, s)
		}) {
			t.Errorf("want the text, and none of %q:\n%s", c.active, c.output)
		}
	}
}
