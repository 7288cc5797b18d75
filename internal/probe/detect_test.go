package probe

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

const terraform, tofu = lockfile.Terraform, lockfile.OpenTofu

func version(text string) constraint.Version {
	v, _ := constraint.ParseVersion(text) // "" gives the zero version
	return v
}

// scenario is a root in repo/root, on a machine that has OpenTofu.
type scenario struct {
	files                map[string]string
	named, writer, usual lockfile.Engine
	unit, tofuFiles      bool
	required, configured string
	private              bool
}

func (s scenario) detect() (facts.Engine, *facts.VersionFile) {
	fsys := fstest.MapFS{"repo/root/main.tf": {}}
	for name, content := range s.files {
		fsys[name] = &fstest.MapFile{Data: []byte(content)}
	}
	var required constraint.Set
	if s.required != "" {
		required = constraint.Set{constraint.Of(constraint.Engine, s.required)}
	}
	d := NewDetector(workspace.New(fsys), func(string) bool { return s.private })
	d.hasTofu = func() bool { return true }
	return d.Detect(Evidence{
		Dir:      "repo/root",
		Top:      "repo",
		Unit:     s.unit,
		Named:    s.named,
		Writer:   func() lockfile.Engine { return s.writer },
		Tofu:     func() bool { return s.tofuFiles },
		Required: func() constraint.Set { return required },
		Usual:    func() lockfile.Engine { return s.usual },
		Version:  func(lockfile.Engine) constraint.Version { return version(s.configured) },
	})
}

func TestWhichEngineIsDetected(t *testing.T) {
	forTerraform := map[string]string{"repo/.terraform-version": "1.5.7"}
	forBoth := map[string]string{"repo/.terraform-version": "1.5.7", "repo/.opentofu-version": "1.8.0"}
	nested := map[string]string{"repo/root/.terraform-version": "1.5.7", "repo/.opentofu-version": "1.8.0"}
	oneFile := map[string]string{"repo/.tool-versions": "terraform 1.5.7\nopentofu 1.8.0"}
	for name, test := range map[string]struct {
		scenario
		want    lockfile.Engine
		assumed bool
	}{
		"no evidence":                  {scenario{}, terraform, true},
		"a unit":                       {scenario{unit: true}, tofu, true},
		"a unit older than OpenTofu":   {scenario{unit: true, required: "< 1.6"}, terraform, true},
		"a setting over the lock":      {scenario{named: tofu, writer: terraform}, tofu, false},
		"the lock over .tofu files":    {scenario{writer: terraform, tofuFiles: true}, terraform, false},
		".tofu files":                  {scenario{tofuFiles: true, files: forTerraform}, tofu, false},
		"a version file":               {scenario{files: forTerraform}, terraform, false},
		"other locks over a leftover":  {scenario{files: forTerraform, usual: tofu}, tofu, false},
		"a version file for each":      {scenario{files: forBoth}, tofu, false},
		"the one that is required":     {scenario{files: forBoth, required: "~> 1.5.0"}, terraform, false},
		"the nearer version file":      {scenario{files: nested}, terraform, false},
		"one file that lists them all": {scenario{files: oneFile}, terraform, true},
	} {
		if got, _ := test.detect(); got.Name != test.want || got.Assumed != test.assumed {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestWhichVersionIsDetected(t *testing.T) {
	for _, test := range []struct {
		file, content, configured string
		want                      string
	}{
		{"repo/.terraform-version", "1.5.7", "", "1.5.7"},
		{"repo/.terraform-version", "1.5.7", "1.9.8", "1.9.8"},
		{"repo/.terraform-version", "latest", "", ""},
		{"repo/.tool-versions", "terraform 1.5", "", ""},
		{".terraform-version", "1.5.7", "", ""}, // it lies above the repository
	} {
		got, _ := scenario{files: map[string]string{test.file: test.content}, configured: test.configured}.detect()
		if got.Version != version(test.want) || (got.Source == facts.NotKnown) != (test.want == "") {
			t.Errorf("%+v: got %+v", test, got)
		}
	}
}

func TestAPrivateVersionFileIsNotQuoted(t *testing.T) {
	for content, want := range map[string]facts.VersionRequest{
		"hush hush":      facts.UnreadableVersion,
		"path:hush":      facts.CustomVersion,
		"latest:hush":    facts.CustomVersion,
		"latest-allowed": facts.LatestAllowed,
		"1.5.7":          facts.ExactVersion,
	} {
		_, file := scenario{files: map[string]string{"repo/.terraform-version": content}, private: true}.detect()
		if file.Request != want || strings.Contains(file.Value+file.Allows+file.Problem, "hush") {
			t.Errorf("%q: got %+v", content, file)
		}
	}
}

func TestEngineOf(t *testing.T) {
	for _, test := range []struct {
		version         string
		terraform, tofu int
		want            lockfile.Engine
	}{
		{"1.5.7", 0, 3, terraform},
		{"1.8.0", 0, 0, ""},
		{"1.8.0", 2, 2, terraform},
		{"1.8.0", 1, 2, tofu},
		{"1.99.0", 1, 2, terraform},
		{"1.99.0", 0, 2, tofu},
	} {
		votes := map[lockfile.Engine]int{terraform: test.terraform, tofu: test.tofu}
		if got := EngineOf(version(test.version), votes); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func rootOf(engine lockfile.Engine, file *facts.VersionFile) facts.Setup {
	return facts.Setup{Engine: facts.Engine{Name: engine}, VersionFile: file}
}

func TestAVersionFromTheFlagIsForOneEngine(t *testing.T) {
	roots := []facts.Setup{rootOf(tofu, nil), rootOf(terraform, nil), rootOf(tofu, nil)}
	roots = WithVersionFlag(roots, version("1.8.0"), "")
	if got := roots[0].Engine; got.Version != version("1.8.0") || got.Source != facts.FromFlag {
		t.Errorf("OpenTofu: got %+v", got)
	}
	if got := roots[1].Engine; got.Source != facts.NotKnown || got.WhyNoVersion == "" {
		t.Errorf("Terraform: got %+v", got)
	}
}

func TestRootsShareARepresentativeByEngineAndVersionFile(t *testing.T) {
	file := new(facts.VersionFile)
	roots := []facts.Setup{
		rootOf(terraform, nil), rootOf(tofu, nil), rootOf(terraform, file), rootOf(terraform, nil),
		rootOf(terraform, file),
	}
	for i := range roots {
		roots[i].Dir = string(rune('a' + i))
	}
	if got, want := Representatives(roots), []string{"a", "b", "c", "a", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOnlyALibraryKeepsItsRepresentativeInEachRoot(t *testing.T) {
	for _, library := range []bool{false, true} {
		asked := ""
		probe := InEachRoot(func(_ context.Context, s facts.Setup, representative string) facts.Setup {
			asked = representative
			return s
		})
		probe(t.Context(), facts.Setup{Dir: "own", Library: library}, "other")
		if (asked == "other") != library {
			t.Errorf("library %t: the wrong root is asked", library)
		}
	}
}

func TestAVersionFileThatCouldNameAProgramStopsTheProbe(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	ws, err := workspace.At(fstest.MapFS{"repo/mise.toml": {}}, "/repo")
	if err != nil {
		t.Fatal(err)
	}
	for request, want := range map[facts.VersionRequest]string{
		facts.CustomVersion:     "mise.toml might make a version manager run a program from the repository",
		facts.UnreadableVersion: "mise.toml cannot be used",
		facts.LatestVersion:     "no terraform is on PATH",
	} {
		r := rootOf(terraform, &facts.VersionFile{Request: request})
		r.Dir, r.VersionFile.Pos.Filename = "repo", "repo/mise.toml"
		r = NewProber(ws, "").Probe(t.Context(), r, r.Dir)
		if r.Engine.WhyNoVersion != want {
			t.Errorf("got %q, want %q", r.Engine.WhyNoVersion, want)
		}
	}
}
