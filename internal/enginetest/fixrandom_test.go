package enginetest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// This file makes the random repositories that [TestFixDoesNoHarm] is run on.

const bsd platform.Platform = "freebsd_amd64" // not among the common platforms, so no guess covers it

var (
	somePlatforms = platform.CommonFirst([]platform.Platform{platform.Host, clitest.Mac, clitest.Windows, bsd})
	someProviders = []string{"acme/a", "acme/b", "acme/c"}
	someRanges    = []string{"", "~> 1.0", ">= 1.1.0", "< 2.0.0", "1.0.0", ">= 1.0.0"}
)

// someReleases has a provider that drops a platform, one whose registry lists its hashes, and one whose zips have
// folders.
func someReleases() (all []registrytest.Release) {
	for _, provider := range someProviders {
		for _, version := range []string{"1.0.0", "1.1.0", "1.2.0", "2.0.0"} {
			r := registrytest.Release{
				Provider: provider, Version: version, Platforms: somePlatforms, ListsHashes: provider != "acme/a",
			}
			r.Folders = provider == "acme/c"
			if provider == "acme/a" && version >= "1.2.0" {
				r.Platforms = slices.DeleteFunc(slices.Clone(somePlatforms),
					func(on platform.Platform) bool { return on == clitest.Windows })
			}
			all = append(all, r)
		}
	}
	return all
}

// needs holds a version constraint, which may be empty, for each provider.
type needs map[string]string

func (n needs) block() string {
	var entries []string
	for _, provider := range slices.Sorted(maps.Keys(n)) {
		entries = append(entries, strings.TrimSpace(provider+" "+n[provider]))
	}
	if len(entries) == 0 {
		return ""
	}
	return clitest.Need(strings.Join(entries, "; ")) + "\n"
}

// floating has the needs of each registry module at 1.0.0, which old copies have, and at 1.1.0, which init takes.
var floating = map[string][2]needs{
	"grown":  {{"acme/a": "~> 1.0"}, {"acme/a": "~> 1.0", "acme/b": "~> 1.0"}},
	"shrunk": {{"acme/b": "", "acme/c": ""}, {"acme/b": ""}},
	"moved":  {{"acme/c": "1.0.0"}, {"acme/c": ">= 1.1.0"}},
}

// randomRoot is a root as a clean checkout has it, apart from its lock file.
type randomRoot struct {
	dir   string
	files map[string]string // its own and those of the modules that it calls, from the top of the repository
	needs []needs           // of each module
}

// randomRepository is a repository as one user has it, and what that user runs.
type randomRepository struct {
	*rand.Rand
	engine lockfile.Engine

	roots     []randomRoot
	files     map[string]string
	links     map[string]string
	notThere  string // a root that is not checked out, or ""
	oldRecord bool   // the module lock has the floating modules at 1.0.0
	args      []string
	faults    map[string]int // the HTTP status for the paths that match each pattern
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (r *randomRepository) oneIn(n int) bool { return r.IntN(n) == 0 }

func someOf[T any](r *rand.Rand, from []T) []T {
	return slices.DeleteFunc(slices.Clone(from), func(T) bool { return r.IntN(2) == 0 })
}

func newRandomRepository(seed uint64, engine lockfile.Engine) *randomRepository {
	r := &randomRepository{
		Rand: rand.New(rand.NewPCG(seed, 0)), engine: engine, files: map[string]string{}, links: map[string]string{},
	}
	shared := []needs{r.someNeeds(1), r.someNeeds(1)}
	for i := range 2 + r.IntN(3) {
		dir := fmt.Sprint("root", i)
		if i > 0 && r.oneIn(3) {
			r.addSharer(dir, r.roots[i-1])
		} else {
			r.addRoot(dir, shared)
		}
		maps.Copy(r.files, r.roots[i].files)
	}
	other := pick(r.Rand, r.roots[1:]...).dir
	if r.oneIn(3) {
		r.lockCalledFolder("modules/m0", shared[0])
	}
	switch r.IntN(8) {
	case 0:
		r.files[".lockaudit.hcl"] = fmt.Sprintf("exclude = [%q]\n", other)
	case 1:
		r.notThere = other
	case 2, 4:
		r.files[".gitignore"] = "override.tf\n*.tfvars\n"
		r.files[other+"/override.tf"] = r.someNeeds(1).block()
		if strings.Contains(r.files[other+"/main.tf"], "var.shared") {
			r.files[other+"/terraform.tfvars"], r.files["modules/mine/main.tf"] = `shared = "../modules/mine"`,
				r.someNeeds(1).block()
		}
	case 3:
		r.args = append(r.args, r.roots[0].dir)
	}
	r.chooseRun()
	return r
}

func (r *randomRepository) someNeeds(most int) needs {
	n := needs{}
	for range most {
		n[pick(r.Rand, someProviders...)] = pick(r.Rand, someRanges...)
	}
	return n
}

func (r *randomRepository) addRoot(dir string, shared []needs) {
	own := r.someNeeds(1 + r.IntN(2))
	root := randomRoot{dir, map[string]string{}, []needs{own}}
	code := "terraform {\n  backend \"local\" {}\n}\n" + own.block()
	if i := r.IntN(len(shared) + 1); i < len(shared) {
		code += r.callTo(fmt.Sprint("../modules/m", i))
		root.files[fmt.Sprintf("modules/m%d/main.tf", i)], root.needs = shared[i].block(), append(root.needs, shared[i])
	}
	if name := pick(r.Rand, slices.Sorted(maps.Keys(floating))...); r.oneIn(2) {
		code += fmt.Sprintf("module \"remote\" {\n  source  = \"acme/%s/aws\"\n  version = \"~> 1.0\"\n}\n", name)
		root.needs = append(root.needs, floating[name][1])
		if r.oneIn(2) {
			r.files[dir+"/.terraform/modules/remote/main.tf"] = floating[name][0].block()
			const manifest = `{"Modules":[{"Key":"remote","Source":"%s/acme/%s/aws","Version":"1.0.0",` +
				`"Dir":".terraform/modules/remote"}]}`
			r.files[dir+"/.terraform/modules/modules.json"] = fmt.Sprintf(manifest, r.engine.Host(), name)
		}
	}
	root.files[dir+"/main.tf"], r.roots = code, append(r.roots, root)
	switch name := path.Join(dir, lockfile.Name); r.IntN(12) {
	case 0:
	case 1:
		r.files[name] = "<<<<<<< ours\n" + r.someLock(root) + "=======\n" + r.someLock(root) + ">>>>>>> theirs\n"
	default:
		r.files[name] = r.someLock(root)
	}
}

// callTo returns a call to a local module. Some have a computed source.
func (r *randomRepository) callTo(source string) string {
	if !r.oneIn(3) {
		return fmt.Sprintf("module \"shared\" {\n  source = %q\n}\n", source)
	}
	const computed = "variable \"shared\" {\n  default = %q\n  %s\n}\nmodule \"shared\" {\n  source = var.shared\n}\n"
	return fmt.Sprintf(computed, source, constantIn(r.engine))
}

// constantIn returns the argument that lets a source use a variable.
func constantIn(engine lockfile.Engine) string {
	return map[lockfile.Engine]string{lockfile.Terraform: "const = true"}[engine]
}

// lockCalledFolder gives a module a lock file of its own or a link to a root's, for those who run its tests.
func (r *randomRepository) lockCalledFolder(dir string, n needs) {
	folder := randomRoot{dir, map[string]string{dir + "/main.tf": n.block()}, []needs{n}}
	if name := path.Join(dir, lockfile.Name); r.oneIn(2) {
		r.files[name] = r.someLock(folder)
	} else {
		r.links[name] = path.Join("../..", r.roots[0].dir, lockfile.Name)
	}
	maps.Copy(r.files, folder.files)
	r.roots = append(r.roots, folder)
}

// addSharer adds a root that links to another's lock file. It has that root's code, with one more requirement or one
// changed.
func (r *randomRepository) addSharer(dir string, other randomRoot) {
	root := randomRoot{dir, map[string]string{}, other.needs}
	for name, content := range other.files {
		root.files[strings.Replace(name, other.dir, dir, 1)] = content
	}
	r.roots, r.links[path.Join(dir, lockfile.Name)] = append(r.roots, root), path.Join("..", other.dir, lockfile.Name)
	if changed := pick(r.Rand, root, other, randomRoot{}); changed.dir != "" {
		name := changed.dir + "/more_override.tf"
		changed.files[name] = r.someNeeds(1).block()
		r.files[name] = changed.files[name]
	}
}

// someLock returns a lock file that mostly suits a root, with hashes for a mix of platforms.
func (r *randomRepository) someLock(root randomRoot) string {
	file, team := &lockfile.File{Writer: r.engine}, append(someOf(r.Rand, somePlatforms), platform.Host)
	for _, provider := range someProviders {
		var demands constraint.Set
		needed := false
		for _, n := range root.needs {
			text, ok := n[provider]
			needed = needed || ok
			if text != "" {
				demands = append(demands, constraint.Of(constraint.Provider, text))
			}
		}
		if needed == r.oneIn(12) {
			continue
		}
		all := slices.DeleteFunc(someReleases(), func(p registrytest.Release) bool { return p.Provider != provider })
		from := slices.DeleteFunc(slices.Clone(all), func(p registrytest.Release) bool {
			return !demands.Admits(versionOf(p))
		})
		if len(from) == 0 || r.oneIn(10) {
			from = all
		}
		e := r.someEntry(pick(r.Rand, from...), team)
		if !r.oneIn(4) {
			e.Constraints = demands.Normal()
		}
		file.Entries = append(file.Entries, e)
	}
	return string(file.Bytes())
}

func versionOf(r registrytest.Release) constraint.Version {
	v, _ := constraint.ParseVersion(r.Version) // the versions are constants
	return v
}

func (r *randomRepository) someEntry(release registrytest.Release, platforms []platform.Platform) lockfile.Entry {
	address, _ := lockfile.ParseAddress(release.Provider, r.engine) // so are the addresses
	e := lockfile.Entry{Provider: address, Version: versionOf(release)}
	if r.oneIn(4) {
		platforms = someOf(r.Rand, somePlatforms)
	}
	for _, on := range platforms {
		if slices.Contains(release.Platforms, on) {
			e.Hashes = append(e.Hashes, release.Package(on).H1())
		}
	}
	if !r.oneIn(5) {
		e.Hashes = append(e.Hashes, release.Signed()...)
	}
	return e
}

func (r *randomRepository) chooseRun() {
	r.oldRecord, r.faults = r.oneIn(2), map[string]int{}
	second := pick(r.Rand, platform.Host, platform.Host, clitest.Mac, clitest.Windows)
	r.args = append(r.args, clitest.PlatformFlag(platform.Host, second))
	if r.oneIn(4) {
		r.args = append(r.args, "--offline")
		return
	}
	r.args = append(r.args, "--no-cache") // the cache would hide the faults
	if r.oneIn(2) {
		r.args = append(r.args, "--upgrade=all")
	}
	for range r.IntN(3) {
		release, on := pick(r.Rand, someReleases()...), pick(r.Rand, somePlatforms...)
		of := release.Provider + "/" + release.Version
		pattern := pick(r.Rand,
			of+"/download/"+strings.Replace(string(on), "_", "/", 1),
			of+"/download/",
			of+"/.*"+string(on)+".zip",
			of+"/SHA256SUMS",
			release.Provider+"/versions",
			"/modules/acme/"+pick(r.Rand, slices.Sorted(maps.Keys(floating))...))
		r.faults[pattern] = pick(r.Rand, 404, 404, 404, 403, 200) // an empty answer of 200 is malformed
	}
}
