package git

import (
	"path/filepath"
	"slices"
	"testing"
)

const lsRemoteOutput = `ref: refs/heads/main	HEAD
aaaa1111	HEAD
aaaa1111	refs/heads/main
aaaa2222	refs/heads/dev
bbbb3333	refs/heads/both
cccc4444	refs/pull/1/head
dddd5555	refs/tags/both
eeee6666	refs/tags/v1
aaaa1111	refs/tags/v1^{}`

func TestARefResolvesAsInANewClone(t *testing.T) {
	refs := parseRefs(lsRemoteOutput)
	for ref, want := range map[string]string{
		"HEAD":             "aaaa1111",
		"refs/heads/main":  "aaaa1111",
		"dev":              "aaaa2222",
		"origin/dev":       "aaaa2222",
		"refs/heads/dev":   "", // only the default branch is local
		"v1":               "aaaa1111",
		"tags/v1":          "aaaa1111",
		"both":             "dddd5555",
		"refs/pull/1/head": "",
		"BBBB":             "bbbb3333",
		"bbb":              "", // too short for a commit
		"aaaa":             "", // ambiguous
	} {
		if got := refs.Resolve(ref); got != want {
			t.Errorf("%s: got %q, want %q", ref, got, want)
		}
	}
}

func TestNamesForAShallowClone(t *testing.T) {
	refs := parseRefs(lsRemoteOutput)
	if got := refs.BranchOrTag("both"); got != "bbbb3333" || refs.Default != "main" {
		t.Errorf("both is %s, and the default branch is %s", got, refs.Default)
	}
	for commit, want := range map[string]string{"aaaa1111": "v1", "aaaa2222": "dev", "dddd5555": "", "cccc4444": ""} {
		if got, _ := refs.NameOf(commit); got.Short != want {
			t.Errorf("%s: got %q, want %q", commit, got, want)
		}
	}
}

func TestErrorMessage(t *testing.T) {
	for stderr, want := range map[string]string{
		"Cloning...\rReceiving: 5%\rfatal: early EOF\nfatal: index-pack failed\n": "early EOF",
		"Host key verification failed.\r\nfatal: Could not read\n":                "Host key verification failed.",
		"warning: redirecting\n": "",
	} {
		if got := errorMessage(stderr); got != want {
			t.Errorf("%q: got %q, want %q", stderr, got, want)
		}
	}
}

func TestWhichIncludesApply(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	includes := Includes{
		{pattern: folderPattern("~/work/", home), file: "home"},
		{pattern: folderPattern("./play/", home), file: "beside"},
		{pattern: folderPattern("Team/", home), file: "anywhere", ignoreCase: true},
	}
	for dir, want := range map[string][]string{
		"work/root":      {"home"},
		"play":           {"beside"},
		"work/team/root": {"home", "anywhere"},
		"Work":           nil,
	} {
		if got := includes.For(filepath.Join(home, dir), "module"); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", dir, got, want)
		}
	}
}

func TestAHooksRepositoryIsNotPassedOn(t *testing.T) {
	t.Setenv("GIT_DIR", "elsewhere")
	t.Setenv("GIT_ALLOW_PROTOCOL", "file:ext:ssh")
	env := command(t.Context(), ".").Environ()
	for setting, want := range map[string]bool{
		"GIT_DIR=elsewhere":           false,
		"GIT_ALLOW_PROTOCOL=file:ssh": true,
		"GIT_TERMINAL_PROMPT=0":       true,
	} {
		if slices.Contains(env, setting) != want {
			t.Errorf("%s is set: %t", setting, !want)
		}
	}
}
