package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/report"
)

// newBranch makes a repository whose main has three sound roots and a stale one, and leaves it on a branch.
func newBranch(t *testing.T, more map[string]string) *site {
	s := newSite(t)
	s.setenv("GIT_AUTHOR_NAME=t", "GIT_AUTHOR_EMAIL=t@example.com", "GIT_COMMITTER_NAME=t",
		"GIT_COMMITTER_EMAIL=t@example.com")
	s.write("modules/dns/versions.tf", "@need hashicorp/random >= 3.5\n")
	s.write("modules/old/versions.tf", "@need hashicorp/null >= 3.2\n")
	for _, root := range []string{"a", "b", "c"} {
		s.write("envs/"+root+"/main.tf", "@call dns \"../../modules/dns\"\nlocals { name = \""+root+"\" }\n")
		s.write("envs/"+root+"/.terraform.lock.hcl", lockOf("3.5.1", "h1:a h1:b zh:a zh:b zh:manifest"))
	}
	s.write("envs/c/.terraform.lock.hcl", lockOf("3.6.0", "h1:c h1:d zh:c zh:d zh:manifest"))
	s.write("envs/stale/main.tf", "@call old \"../../modules/old\"\n")
	s.write("envs/stale/.terraform.lock.hcl", "@lock hashicorp/null 3.1.0\n")
	for name, content := range more {
		s.write(name, content)
	}
	s.sh("git init -qb main && git add -A && git commit -qm base && git checkout -qb change")
	return s
}

const backend = "terraform {\n  backend \"s3\" {}\n}\n"

func lockOf(version, hashes string) string {
	return fmt.Sprintf("provider \"@host/hashicorp/random\" {\n  version = %q\n  hashes = [\"%s\"]\n}\n",
		version, strings.ReplaceAll(hashes, " ", `", "`))
}

// brought words the errors and warnings of a review.
func brought(result *report.Report) string {
	var lines []string
	for _, f := range result.Findings {
		if f.Severity != report.Note {
			lines = append(lines, strings.Join(slices.Concat([]string{f.Rule}, f.Roots, f.Libraries), " "))
		}
	}
	return strings.Join(lines, "; ")
}

func TestReviewReportsWhatTheChangeBrings(t *testing.T) {
	t.Parallel()
	const lockA = "envs/a/.terraform.lock.hcl"
	type files = map[string]string
	for name, c := range map[string]struct {
		before, edit files
		run, want    string
	}{
		"nothing": {},
		"a shared module": {
			edit: files{"modules/dns/versions.tf": "@need hashicorp/random >= 3.6\n"},
			want: "stale-selection envs/a envs/b",
		},
		"a line moves":          {edit: files{"modules/old/versions.tf": "\n\n@need hashicorp/null >= 3.2\n"}},
		"a file is renamed":     {run: "mv modules/old/versions.tf modules/old/main.tf"},
		"a root is renamed":     {run: "mkdir live && mv envs/stale live/billing"},
		"every root is renamed": {run: "mv envs live"},
		"a root moves deeper": {
			run: "mkdir envs/eu && mv envs/stale envs/eu/ && sed 's,\\.\\./m,../../m,' envs/eu/stale/main.tf >x && " +
				"mv x envs/eu/stale/main.tf",
		},
		"a root is copied":  {run: "cp -r envs/stale envs/copy", want: "stale-selection envs/copy"},
		"a root is deleted": {run: "rm -r envs/stale"},
		"a module is deleted": {
			run: "rm -r modules/dns", want: "module-not-found envs/a; module-not-found envs/b; module-not-found envs/c",
		},
		"a lock is deleted": {
			before: files{"envs/a/backend.tf": backend}, run: "rm " + lockA, want: "lock-missing envs/a",
		},
		"a new file": {
			edit: files{"envs/a/new.tf": "provider \"tls\" {}\n"}, want: "provider-not-locked envs/a",
		},
		"another fault": {
			edit: files{"envs/stale/new.tf": "provider \"tls\" {}\n"}, want: "provider-not-locked envs/stale",
		},
		"a library is now root": {
			before: files{"x/main.tf": "@need hashicorp/tls\n"}, edit: files{"x/b.tf": backend}, want: "lock-missing x",
		},
		"a link is pointed away": {
			run:  "rm envs/c/main.tf && ln -s ../stale/main.tf envs/c/main.tf",
			want: "provider-not-locked envs/c; lock-entry-unused envs/c",
		},
		"a platform is required": {
			edit: files{".lockaudit.hcl": `platforms = ["linux_amd64", "darwin_arm64"]`},
			want: "missing-platform-hash envs/stale",
		},
		"a broken config mended": {
			before: files{".lockaudit.hcl": "{", ".lockaudit.modules.hcl": "{"}, run: "rm .lockaudit.*",
		},
		"an old syntax error": {before: files{"envs/a/x.tf": "a {"}, edit: files{"envs/a/x.tf": "\n\na {"}},
		"an old duplicate": {
			before: files{"envs/a/x.tf": "locals { name = 1 }"},
			run:    "(echo; cat envs/a/main.tf) >x && mv x envs/a/main.tf",
		},
		"one root for another": {
			before: files{"old/main.tf": backend + "@need hashicorp/null\n"}, run: "rm -r old",
			edit: files{"new/main.tf": backend + "@need hashicorp/tls\n"}, want: "lock-missing new",
		},
		"a broken root moves deeper": {
			before: files{"envs/a/x.tf": "@call x \"../gone\"\n"},
			run: "mkdir -p live/eu && mv envs/a live/eu/ && cd live/eu/a && for f in *.tf; do sed " +
				"'s,\"\\.\\./,&../,' $f >x && mv x $f; done",
		},
		"a shortfall grows": {
			before: files{".lockaudit.hcl": `platforms = ["linux_amd64", "darwin_arm64"]`},
			edit:   files{"envs/stale/.terraform.lock.hcl": "@lock hashicorp/null 3.1.0 zh\n"},
			want:   "missing-platform-hash envs/stale; platform-hash-lost envs/stale",
		},
		"an unseen module's lock goes": {
			before: files{
				"x/main.tf":             backend + "@call x \"acme/net/aws\"\n",
				"x/.terraform.lock.hcl": "@lock hashicorp/null 3.2.1\n",
			},
			run: "rm x/.terraform.lock.hcl", want: "lock-missing x",
		},
		"an ignore has expired": {
			before: files{
				".lockaudit.hcl": "ignore \"stale-selection\" {\nreason = \"x\"\nexpires = \"2020-01-01\"\n}",
			},
			want: "ignore-expired",
		},
		"an ignore on a call": {
			edit: files{"envs/a/x.tf": "# lockaudit:ignore provider-not-locked why\n@call old \"../../modules/old\"\n"},
		},
		"an ignore is now idle": {
			before: files{
				".lockaudit.hcl": `ignore "stale-selection" { reason = "x" }` + "\n" +
					`ignore "no-hashes" { reason = "x" }`,
			},
			edit: files{"envs/stale/.terraform.lock.hcl": "@lock hashicorp/null 3.2.1\n"}, want: "ignore-unused",
		},
		"a second floating call": {
			before: files{"envs/a/x.tf": "@call x \"acme/net/aws\"\n"},
			edit:   files{"envs/a/x.tf": "@call w \"acme/net/aws\"\n@call x \"acme/net/aws\"\n"},
			want:   "module-unlocked envs/a",
		},
		"old advice in a new root": {
			before: files{"modules/dns/x.tf": "@call x \"acme/net/aws\"\n"}, run: "cp -r envs/a envs/d",
		},

		"all but the manifest": {
			edit: files{lockA: lockOf("3.5.1", "h1:x h1:y zh:x zh:y zh:manifest")}, want: "hash-replaced envs/a",
		},
		"one package": {
			edit: files{lockA: lockOf("3.5.1", "h1:a h1:y zh:a zh:y zh:manifest")}, want: "hash-replaced envs/a",
		},
		"h1 beside a manifest": {
			before: files{lockA: lockOf("3.5.1", "h1:a zh:manifest")},
			edit:   files{lockA: lockOf("3.5.1", "h1:x zh:manifest")},
			want:   "hash-replaced envs/a",
		},
		"nothing is kept": {edit: files{lockA: lockOf("3.5.1", "h1:x")}, want: "hash-replaced envs/a"},
		"another platform's h1": {
			edit: files{lockA: lockOf("3.5.1", "h1:x h1:y zh:a zh:b zh:manifest")}, want: "platform-hash-lost envs/a",
		},
		"a platform is added": {edit: files{lockA: lockOf("3.5.1", "h1:a h1:b h1:x zh:a zh:b zh:manifest")}},
		"the version alone": {
			edit: files{lockA: lockOf("3.6.0", "h1:a h1:b zh:a zh:b zh:manifest")}, want: "hash-mismatch envs/a",
		},
		"a sound upgrade": {edit: files{lockA: lockOf("3.6.0", "h1:c h1:d zh:c zh:d zh:manifest")}},
		"init -upgrade": {
			edit: files{lockA: lockOf("3.6.0", "h1:c zh:c zh:d zh:manifest")}, want: "platform-hash-lost envs/a",
		},
		"a downgrade": {run: "cp " + lockA + " envs/c/", want: "provider-downgraded envs/c"},
		"a renamed downgrade": {
			run: "cp " + lockA + " envs/c/ && mv envs/c envs/z", want: "provider-downgraded envs/z",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newBranch(t, c.before)
			for name, content := range c.edit {
				s.write(name, content)
			}
			s.sh(c.run)
			review := func(state string) {
				if got := brought(s.audit("--base", "main")); got != c.want {
					t.Errorf("%s: got %q, want %q", state, got, c.want)
				}
			}
			if !testing.Short() {
				review("not added")
			}
			s.sh("git add -A && git commit -q --allow-empty -m change")
			review("committed")
		})
	}
}

func TestReviewStartsAtTheMergeBase(t *testing.T) {
	t.Parallel()
	s := newBranch(t, nil)
	s.sh("git checkout -q main && cp envs/c/.terraform.lock.hcl envs/a/ && git commit -qam upgrade && git checkout " +
		"-q change")
	s.sh("cp envs/c/.terraform.lock.hcl envs/b/ && git commit -qam upgrade")
	output := s.expect(ExitClean, "--base", "main", "--engine-version", "1.9.8")
	if !strings.Contains(output, "lock changes:\n  hashicorp/random 3.5.1 to 3.6.0, a minor, in 1 root\n\n") {
		t.Error(output)
	}
	if status := s.sh("git status --porcelain --ignored; git stash list; git worktree list | wc -l"); status != "1" {
		t.Errorf("the review left something behind: %s", status)
	}
}

func TestReviewTakesPathsThatAreGone(t *testing.T) {
	t.Parallel()
	s := newBranch(t, map[string]string{"envs/a/tls.tf": "provider \"tls\" {}\n", "README.md": ""})
	s.sh("git rm -qr envs/a/tls.tf envs/b modules/old && git mv envs/c envs/z")
	for path, want := range map[string]string{
		"envs/a/tls.tf": "envs/a", "envs/b": "", "envs/b/main.tf": "", "envs/c": "envs/z", "envs/z": "envs/z",
		"modules/old": "envs/stale", "modules/old/versions.tf": "envs/stale", "README.md": "",
	} {
		var roots []string
		for _, root := range s.audit("--base", "main", path).Roots {
			roots = append(roots, root.Path)
		}
		if got := strings.Join(roots, " "); got != want {
			t.Errorf("%s selects %q, want %q", path, got, want)
		}
	}
	s.expect(ExitCannotRun, "--base", "main", "envs/never")

	s.sh("git reset -q --hard && git mv modules/old modules/new")
	for _, path := range []string{"modules", "modules/new", "modules/new/versions.tf"} {
		if got := brought(s.audit("--base", "main", path)); got != "module-not-found envs/stale" {
			t.Errorf("%s gives %q", path, got)
		}
	}
	s.write(".lockaudit.hcl", `exclude = ["**"]`)
	if got := brought(s.audit("--base", "main")); !strings.Contains(got, "module-not-found envs/stale") {
		t.Errorf("with every root excluded by the change: %q", got)
	}
}

func TestReviewSeesASubmoduleMove(t *testing.T) {
	t.Parallel()
	s := newBranch(t, map[string]string{"envs/a/x.tf": "@call x \"../../vendor\"\n"})
	s.write("vendor/main.tf", "@need hashicorp/random >= 3.0\n")
	s.sh("cd vendor && git init -q && git add -A && git commit -qm one && cd .. && git add vendor && git " +
		"commit -qm add")
	s.write("vendor/main.tf", "@need hashicorp/random >= 3.6\n")
	s.sh("git -C vendor commit -qam two && git commit -qam move")
	if got := brought(s.audit("--base", "HEAD~1")); got != "stale-selection envs/a" {
		t.Errorf("got %q", got)
	}
}

func TestReviewSaysHowToGetItsBase(t *testing.T) {
	t.Parallel()
	s := newBranch(t, nil)
	s.sh(`git commit -q --allow-empty -m one && git clone -q --depth 1 --no-single-branch "file://$PWD" shallow && ` +
		`git clone -q --single-branch . single`)
	for args, want := range map[string]string{
		"origin/main shallow": "git fetch --unshallow",
		"main shallow":        "pass --base origin/main",
		"origin/main single":  "git fetch origin 'main:refs/remotes/origin/main'",
		"main...HEAD envs":    "as in --base main",
		"--output=x envs":     "git knows no such revision",
		"main " + t.TempDir(): "is in no git repository",
	} {
		revision, path, _ := strings.Cut(args, " ")
		if got := s.expect(ExitCannotRun, "--base="+revision, path); !strings.Contains(got, want) {
			t.Errorf("%s: %s", args, got)
		}
	}
	s.sh("cd shallow && git fetch -q --unshallow; cd ../single && git fetch -q origin 'main:refs/remotes/origin/main'")
	s.expect(ExitClean, "--base=origin/main", "--engine-version=1.9.8", "shallow")
	s.expect(ExitClean, "--base=origin/main", "--engine-version=1.9.8", "single")
}

func TestReviewOfAMergeInAPartialClone(t *testing.T) {
	t.Parallel()
	for _, filter := range []string{"blob:none", "tree:0"} {
		s := newBranch(t, nil)
		s.write("modules/dns/versions.tf", "@need hashicorp/random >= 3.6\n")
		s.sh(`git commit -qam change && git checkout -qb merged main && git merge -q --no-ff -m merge change && git ` +
			`config uploadpack.allowFilter true`)
		s.sh(`git clone -q --filter=` + filter + ` "file://$PWD" partial && git -C partial checkout -q --detach`)
		_, advice, _ := strings.Cut(s.expect(ExitCannotRun, "--base=origin/main", "partial"), ": run ")
		command, _, _ := strings.Cut(advice, ",")
		s.sh("cd partial && " + command)
		if got := brought(s.audit("--base=origin/main",
			"partial")); got != "stale-selection partial/envs/a partial/envs/b" {
			t.Errorf("%s: got %q", filter, got)
		}
	}
}

func TestFingerprintsOutlastMovedLines(t *testing.T) {
	t.Parallel()
	const calls = "@call x \"acme/net/aws\"\n@call y \"acme/net/aws\"\nprovider \"tls\" {}\n"
	s := newBranch(t, map[string]string{"envs/a/x.tf": calls, "envs/b/x.tf": calls})
	prints := func(args ...string) (all []string) {
		for _, f := range s.audit(args...).Findings {
			all = append(all, f.Fingerprint)
		}
		return slices.Sorted(slices.Values(all))
	}
	before := prints()
	s.write("envs/a/x.tf", "\n\n"+calls)
	s.dir += "/envs"
	if after := prints(".."); !slices.Equal(before, after) || len(slices.Compact(after)) != len(before) {
		t.Errorf("before %v, after %v", before, after)
	}
}
