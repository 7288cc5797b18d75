package fix_test

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

const (
	linux   platform.Platform = "linux_amd64"
	mac     platform.Platform = "darwin_arm64"
	windows platform.Platform = "windows_amd64"

	lock = lockfile.Name
	link = "-> " // starts the content of a file that is a symbolic link
)

// published has the platforms of each version of every test provider.
var published = map[string][]platform.Platform{
	"1.0.0": {linux, mac, windows},
	"1.1.0": {linux, mac, windows},
	"2.0.0": {linux, mac},
}

// startRegistry publishes acme/a and acme/b, and points the CLI config, the home folder and the proxy at the test
// registry.
func startRegistry(t *testing.T) *registrytest.Server {
	server := registrytest.Start(t)
	for _, provider := range []string{"acme/a", "acme/b"} {
		for version, platforms := range published {
			server.PublishRelease(registrytest.Release{Provider: provider, Version: version, Platforms: platforms})
		}
	}
	server.Setenv("PATH=")
	return server
}

// needs returns the configuration of a root that requires a provider of acme.
func needs(name, constraint string) string {
	return requires(name, constraint) + "provider \"terraform\" {}\n"
}

func requires(name, constraint string) string {
	return fmt.Sprintf("terraform {\n  required_providers {\n    %s = { source = \"acme/%[1]s\", version = %q }\n"+
		"  }\n}\n", name, constraint)
}

// entry returns the block that "providers lock" writes for some platforms: an h1 for each, and every signed zh.
func entry(name, version, constraints string, on ...platform.Platform) string {
	return block(name, version, constraints, hashesOf(name, version, on...))
}

// manifest is the hash of "{}", which the test registry signs as the manifest of every release.
const manifest = "zh:44136fa355b3678a1146ad16f7e8649e94fb4fc21fe77e8310c060f61caaff8a"

func hashesOf(name, version string, on ...platform.Platform) []lockfile.Hash {
	hashes := []lockfile.Hash{manifest}
	for _, p := range published[version] {
		pkg := registrytest.Package{Provider: "acme/" + name, Version: version, Platform: p}
		hashes = append(hashes, pkg.ZH())
		if slices.Contains(on, p) {
			hashes = append(hashes, pkg.H1())
		}
	}
	return hashes
}

func block(name, version, constraints string, hashes []lockfile.Hash) string {
	var text strings.Builder
	fmt.Fprintf(&text,
		"\nprovider \"registry.terraform.io/acme/%s\" {\n  version     = %q\n  constraints = %q\n  hashes = [\n",
		name, version, constraints)
	for _, h := range slices.Sorted(slices.Values(hashes)) {
		fmt.Fprintf(&text, "    %q,\n", h)
	}
	return text.String() + "  ]\n}\n"
}

const header = "# This file is maintained automatically by \"terraform init\".\n# Manual edits may be lost in future " +
	"updates.\n"

// files holds contents by their paths from the top of a repository.
type files map[string]string

// site is a repository that is read from memory.
type site struct {
	t    *testing.T
	top  string
	disk fstest.MapFS

	written files
}

func newSite(t *testing.T, given files) *site {
	s := &site{t: t, top: t.TempDir()}
	s.disk = fstest.MapFS{path.Join(workspace.Name(s.top), ".github"): {Mode: fs.ModeDir}}
	for name, content := range given {
		file := &fstest.MapFile{Data: []byte(content)}
		if target, isLink := strings.CutPrefix(content, link); isLink {
			file = &fstest.MapFile{Data: []byte(target), Mode: fs.ModeSymlink}
		}
		s.disk[path.Join(workspace.Name(s.top), name)] = file
	}
	return s
}

// open takes opts.WorkDir as relative to the repository's top. Unless opts names other platforms, only Linux is
// required.
func (s *site) open(opts gather.Options) *gather.Gatherer {
	opts.WorkDir, opts.Engine, opts.EngineVersion = filepath.Join(s.top, opts.WorkDir), "terraform", "1.15.0"
	if opts.Platforms == nil {
		opts.Platforms = []string{string(linux)}
	}
	g, err := gather.OpenFS(s.t.Context(), s.disk, opts)
	must(s.t, err)
	s.t.Cleanup(g.Close)
	return g
}

// fix keeps what the plan would write, and returns what it would say.
func (s *site) fix(read gather.Options, opts fix.Options) *fix.Result {
	plan, err := fix.NewPlan(s.t.Context(), s.open(read), opts)
	must(s.t, err)
	s.written = files{}
	for _, edit := range plan.Edits() {
		s.written[workspace.Rel(workspace.Name(s.top), workspace.Name(edit.Path))] = string(edit.New)
	}
	return plan.Preview()
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
