package enginetest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/command/fix"
	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

var (
	fixRounds = flag.Uint64("fix-rounds", 8, "how many random repositories TestFixDoesNoHarm makes for each engine")
	fixSeed   = flag.Uint64("fix-seed", 1, "the seed of the first of those")
)

// TestFixDoesNoHarm runs fix on random repositories, against a registry with random faults. It demands that:
//   - a root which passed the real init in a clean checkout still does, with an h1 for each platform that had one;
//   - a root which fix has mended from a full view passes, and a plain init would not rewrite its lock;
//   - what init selects has changed exactly as the account says;
//   - nothing but lock files changes, and a second run changes nothing.
func TestFixDoesNoHarm(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		p := newFixTrial(t, e)
		for seed := *fixSeed; seed < *fixSeed+*fixRounds; seed++ {
			t.Run(fmt.Sprint("seed-", seed), func(t *testing.T) { p.round(t, seed) })
		}
		t.Logf("%+v", p.tally)
		if p.tally.Changed == 0 && p.tally.Rounds >= 8 {
			t.Error("fix has changed nothing, so nothing was tested")
		}
	})
}

// fixTrial is what the rounds for one engine share.
type fixTrial struct {
	base       *clitest.Site
	moduleLock string              // with the floating modules at their old version
	verdicts   map[string]realInit // by all that init reads
	tally      struct{ Rounds, Roots, Changed, PassedBefore, Mended, Refused, Unanswered, Inits int }
}

func newFixTrial(t *testing.T, e clitest.Engine) *fixTrial {
	s := clitest.NewSiteFor(t, e)
	for _, release := range someReleases() {
		s.Registry.PublishRelease(release)
	}
	publish := func(i int, version string) {
		for name, versions := range floating {
			s.Registry.PublishModule("acme/"+name+"/aws", version, map[string]string{"main.tf": versions[i].block()})
			s.Repo.Write(name+".tf", fmt.Sprintf(`@call %s "acme/%[1]s/aws"; version = "~> 1.0"`, name))
		}
	}
	publish(0, "1.0.0")
	s.LockModules(cli.ExitClean, "--root=.")
	publish(1, "1.1.0")
	return &fixTrial{base: s, moduleLock: s.Repo.Read(modules.LockName), verdicts: map[string]realInit{}}
}

func (p *fixTrial) round(t *testing.T, seed uint64) {
	s := p.base.In(t, t.TempDir())
	repo := newRandomRepository(seed<<1|uint64(slices.Index(clitest.Engines, s.Engine.Name)), s.Engine.Name)
	version := s.Engine.Version
	if s.Engine.Name == lockfile.OpenTofu && repo.oneIn(3) {
		version = "1.12.0" // whose lock files the installed release has to accept too
	}
	args := slices.Concat([]string{
		"fix", "--format=json", "--engine", string(s.Engine.Name), "--engine-version", version,
	}, repo.args)
	p.checkOut(s, repo)
	before := s.Repo.Contents()
	first, after := fixTwice(s, repo, args)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("lockaudit %s\nfaults: %v\nlinks: %v\nnot checked out: %q\n%s\nfiles: %v",
				args, repo.faults, repo.links, repo.notThere, first.Stdout, repo.files)
		}
	})
	var result fix.Result
	if err := json.Unmarshal([]byte(first.Stdout), &result); err != nil {
		t.Fatalf("%v: %s", first.Status, first.Stderr)
	}
	for name, content := range after {
		if content != before[name] && path.Base(name) != lockfile.Name {
			t.Errorf("%s was written", name)
		}
	}
	p.tally.Rounds++
	for _, root := range repo.roots {
		name := path.Join(root.dir, lockfile.Name)
		for repo.links[name] != "" {
			name = path.Join(path.Dir(name), repo.links[name])
		}
		var outcome fix.Lock
		if i := slices.IndexFunc(result.Locks, func(l fix.Lock) bool {
			return slices.Contains(l.Roots, root.dir)
		}); i >= 0 {
			outcome = result.Locks[i]
		}
		p.count(outcome.Status)
		if now, there := after[name]; there && now != repo.files[name] {
			fullView := outcome.Status == edit.Mended && !result.Offline
			p.compare(s, root, repo.files[name], now, fullView)
			p.comparePlatforms(s, root, repo.files[name], now)
			p.compareAccount(s, root, repo.files[name], now, account(result, name))
		}
	}
}

func (p *fixTrial) count(status edit.Status) {
	p.tally.Roots++
	switch status {
	case edit.Refused:
		p.tally.Refused++
	case edit.Unanswered:
		p.tally.Unanswered++
	default:
	}
}

func (p *fixTrial) checkOut(s *clitest.Site, repo *randomRepository) {
	for name, content := range repo.files {
		clitest.WriteFile(s, s.Repo.Path(name), content)
	}
	for name, target := range repo.links {
		clitest.Must(s, os.Symlink(target, s.Repo.Path(name)))
	}
	if repo.oldRecord {
		clitest.WriteFile(s, s.Repo.Path(modules.LockName), p.moduleLock)
	}
	if repo.notThere != "" {
		const leaveOut = "git ls-files -z %s | git update-index -z --skip-worktree --stdin; rm -r %[1]s"
		s.Sh("git init -q; git add -A; " + fmt.Sprintf(leaveOut, repo.notThere))
	}
}

// fixTwice returns the first run, and the files that it has left.
func fixTwice(s *clitest.Site, repo *randomRepository, args []string) (clitest.Result, map[string]string) {
	for _, pattern := range slices.Sorted(maps.Keys(repo.faults)) {
		defer s.Registry.Inject(pattern, registrytest.Reply(repo.faults[pattern], ""))()
	}
	defer s.Registry.ForgetRequests()
	first, after := s.Run(args...), s.Repo.Contents()
	if second := s.Run(args...); !maps.Equal(s.Repo.Contents(), after) {
		s.Errorf("a second run has changed something:\n%s", second.Stdout)
	}
	return first, after
}

// compare checks a root whose lock file has changed with the real engine.
func (p *fixTrial) compare(s *clitest.Site, root randomRoot, was, now string, fullView bool) {
	p.tally.Changed++
	before, after := p.init(s, root, was), p.init(s, root, now)
	if before.passes {
		p.tally.PassedBefore++
	} else if after.passes {
		p.tally.Mended++
	}
	switch {
	case (before.passes || fullView) && !after.passes:
		s.Errorf("%s fails (passed before: %t) with\n%s\n%s", root.dir, before.passes, now, after.output)
	case fullView && !after.complete:
		s.Errorf("a plain init would rewrite the lock of %s:\n%s", root.dir, now)
	}
}

// account returns what fix says that it has done to a lock file.
func account(result fix.Result, lock string) string {
	i := slices.IndexFunc(result.Locks, func(l fix.Lock) bool { return l.Path == lock })
	if i < 0 {
		return ""
	}
	return strings.Join(result.Locks[i].Changes, "\n")
}

func (p *fixTrial) compareAccount(s *clitest.Site, root randomRoot, was, now, account string) {
	before, after := p.init(s, root, was), p.init(s, root, now)
	if !after.passes {
		return
	}
	for _, said := range saidMove.FindAllStringSubmatch(account, -1) {
		if selected := after.selected[said[1]]; selected != nil && selected[0] != said[2] {
			s.Errorf("fix has %s, and init in %s selects %s", said[0], root.dir, selected)
		}
	}
	for _, name := range differences(before, after) {
		if before.passes && !strings.Contains(account, "moved "+name+" from") &&
			!strings.Contains(account, "added "+name) {
			s.Errorf("in %s, %s has moved from %v to %v, and fix says only: %s",
				root.dir, name, before.selected[name], after.selected[name], account)
		}
	}
}

var saidMove = regexp.MustCompile(`(?:moved|added) (acme/\w+)(?: from \S+ to)? ([\d.]*\d)`)

func (p *fixTrial) comparePlatforms(s *clitest.Site, root randomRoot, was, now string) {
	before := p.init(s, root, was)
	for _, release := range someReleases() {
		for _, on := range release.Platforms {
			// A root that failed may have to move to a version that was not built for every platform.
			if strings.Contains(was, string(release.Package(on).H1())) &&
				!covers(now, release.Provider, on, !before.passes) {
				s.Errorf("%s has lost %s of %s:\n%s", root.dir, on, release.Provider, now)
			}
		}
	}
}

// covers reports whether a lock has the h1 of a provider for a platform. With lenient, it is enough that it could have
// none.
func covers(lock, provider string, on platform.Platform, lenient bool) bool {
	file, _ := lockfile.Parse(lockfile.Name, []byte(lock))
	for _, release := range someReleases() {
		address, _ := lockfile.ParseAddress(provider, file.Writer)
		if e := file.Entry(address); e != nil && release.Provider == provider && e.Version == versionOf(release) {
			p := release.Package(on)
			return slices.Contains(e.Hashes, p.H1()) || lenient && !slices.Contains(release.Platforms, on)
		}
	}
	return lenient
}

// init runs the real engine in a clean checkout of a root, against the registry with no faults.
func (p *fixTrial) init(s *clitest.Site, root randomRoot, lock string) realInit {
	files := maps.Clone(root.files)
	if lock != "" {
		files[path.Join(root.dir, lockfile.Name)] = lock
	}
	key := strings.ReplaceAll(fmt.Sprint(files), root.dir, "")
	if _, known := p.verdicts[key]; !known {
		p.verdicts[key] = initClean(s, root.dir, files, "-lockfile=readonly")
		p.tally.Inits++
	}
	return p.verdicts[key]
}
