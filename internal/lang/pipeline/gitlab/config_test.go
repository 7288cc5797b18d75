package gitlab

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/workspace"
)

const (
	plan      = "plan: {script: [x]}\n"
	onRequest = `{if: '$CI_PIPELINE_SOURCE == "merge_request_event"'}`
	switching = "workflow:\n  rules:\n  - " + onRequest +
		"\n  - {if: $CI_COMMIT_BRANCH && $CI_OPEN_MERGE_REQUESTS, when: never}\n  - if: $CI_COMMIT_BRANCH\n"
	remote = "include: {project: a/b, file: c.yml}\n"
)

// read takes the main file, and then the name and the content of each other file.
func read(main string, others ...string) *Config {
	disk := fstest.MapFS{"repo/.gitlab-ci.yml": {Data: []byte(main)}}
	for ; len(others) > 0; others = others[2:] {
		disk["repo/"+others[0]] = &fstest.MapFile{Data: []byte(others[1])}
	}
	return Read(workspace.New(disk), "repo", "ci/own.yml")
}

func TestRuns(t *testing.T) {
	for _, c := range []struct {
		main               string
		requests, branches Answer
	}{
		{"", No, No},
		{plan, No, Yes},
		{"image: a\nvariables: {A: b}\n.hidden: {script: x}\n", No, No},
		{switching + plan, Yes, No},
		{"workflow: {name: a}\n" + plan, No, Yes},
		{"workflow: {rules: [{when: always}]}\n" + plan, Yes, Yes},
		{"workflow: {rules: [{if: $CI_COMMIT_BRANCH}]}\na: {rules: [" + onRequest + "]}\n", No, No},
		{"workflow: {rules: [{if: $CI_MERGE_REQUEST_IID, when: never}, {when: always}]}\n" + plan, No, Yes},
		{"workflow: {rules: [{if: $CI_MERGE_REQUEST_DRAFT, when: never}, {when: always}]}\n" + plan, Maybe, Yes},
		{switching + "a: {only: [branches]}\n", No, No},
		{switching + "a: {except: [tags]}\n", Yes, No},
		{"# merge_request_event\na: {script: [echo merge_request_event]}\n", No, Yes},
		{plan + "a: {rules: [" + onRequest + "]}\n", Yes, Yes},
		{plan + ".a: {rules: [" + onRequest + "]}\n", No, Yes},
		{plan + "a: {stage: .pre, rules: [" + onRequest + "]}\n", No, Yes},
		{plan + "a: {rules: [{if: $CI_MERGE_REQUEST_ID, changes: [docs/*]}]}\n", Maybe, Yes},
		{"a: {rules: [{changes: [a]}, {when: manual}]}\n", Yes, Yes},
		{"a: {rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]}\n", No, No},
		{"a: {only: [merge_requests, main]}\n", Yes, No},
		{"a: {only: [/^feature/]}\n", No, Maybe},
		{"a: {only: [merge_requests@a/b]}\n", Maybe, No},
		{"a: {only: {changes: [a]}}\n", No, Maybe},
		{"a: {only: {refs: [merge_requests], variables: [$A]}}\n", Maybe, No},
		{"a: {only: [merge_requests, branches], except: [merge_requests]}\n", No, Yes},
		{".a: &a {only: [merge_requests]}\nb: {<<: *a}\n", Yes, No},
		{".a: &a {only: [merge_requests]}\n.b: &b {only: [branches]}\nc: {<<: [*a, *b]}\n", Yes, No},
		{".a: {rules: [" + onRequest + "]}\n.b: {extends: .a}\nc: {extends: [.b]}\n", Yes, No},
		{".a: {rules: [" + onRequest + "]}\nb: {extends: .a, rules: null}\n", No, Yes},
		{".a: {rules: [" + onRequest + "]}\nb:\n  rules:\n  - !reference [.a, rules]\n", Yes, No},
		{".a: {if: $CI_MERGE_REQUEST_ID}\nb:\n  rules:\n  - if: !reference [.a, if]\n", Yes, No},
		{"spec: {inputs: {a: {}}}\n---\n" + switching + plan, Yes, No},
		{"spec: {inputs: {a: {}}}\n---\na:\n  rules: $[[ inputs.a ]]\n", Maybe, Maybe},
		{"\ufeff" + strings.ReplaceAll(switching+plan, "\n", "\r\n"), Yes, No},
		{remote + plan, Maybe, Maybe},
		{remote + switching + plan, Maybe, No},
		{remote + "workflow: {rules: [{if: $CI_COMMIT_BRANCH}]}\n", No, Maybe},
		{"a: [", Maybe, Maybe},
		{"a: {extends: a}\nb: &b {rules: [*b], if: $A}\n", Maybe, Maybe},
		{"a:\n  rules: !reference [a, rules]\n", Maybe, Maybe},
	} {
		config := read(c.main)
		if r, b := config.Runs(MergeRequest), config.Runs(Branch); r != c.requests || b != c.branches {
			t.Errorf("got %d and %d, want %d and %d for\n%s", r, b, c.requests, c.branches, c.main)
		}
	}
}

func TestStagesAndIncludes(t *testing.T) {
	files := []string{
		"ci/a.yml", "stages: [a]\n", "ci/deep/b.yml", "spec: {inputs: {}}\n---\nstages: [b]\n",
		"nested.yml", "include: /ci/a.yml\n", "loop.yml", "include: [loop.yml, .gitlab-ci.yml]\n", "bad.yml", "- a\n",
	}
	for main, want := range map[string]string{
		plan:                          "[build test deploy] [] false",
		"stages: [.pre, x, y]":        "[x y] [] false",
		".s: &s [x]\nstages: [*s, y]": "[x y] [] false",
		"include: ci/a.yml":           "[a] [] false",
		"include: [nested.yml]":       "[a] [] false",
		"include: loop.yml":           "[build test deploy] [] false",
		"include: ci/*.yml":           "[a] [] true",
		"include: 'ci/**/*.yml'":      "[b] [] false",
		"include: ./ci/own.yml":       "[build test deploy] [] true",
		"# include: ci/own.yml":       "[build test deploy] [] false",
		"include: bad.yml":            "[] [bad.yml (it is not a YAML mapping)] false",
		"include: gone.yml":           "[] [gone.yml (no such file or directory)] false",
		"include: $DIR/a.yml":         "[] [an include whose name is computed] false",
		remote + "stages: [x]":        "[x] [the project a/b] false",

		".s: {list: [x]}\nstages: !reference [.s, list]":     "[x] [] false",
		"stages: ['$[[ inputs.stage ]]', y]":                 "[y] [] false",
		"include: [ci/a.yml, {local: ci/deep/b.yml}]":        "[b] [] false",
		"include: ci/a.yml\nstages: [x]":                     "[x] [] false",
		"include: [ci/a.yml, 'https://a:b@example.com/c']":   "[] [a remote include] false",
		"include: [{template: T.yml}, ci/a.yml]":             "[a] [the template T.yml] false",
		"include: [{local: ci/a.yml, rules: [{if: $SOME}]}]": "[] [ci/a.yml (included under rules)] false",
	} {
		c := read(main, files...)
		if got := fmt.Sprint(c.Stages(), c.Unread, c.Includes); got != want {
			t.Errorf("got %s, want %s for\n%s", got, want, main)
		}
	}
}

func TestIncludedFiles(t *testing.T) {
	disk := fstest.MapFS{"repo/ci/a.yml": {Data: []byte("include: deep.yml\n")}, "repo/ci/b.yml": {}}
	for main, want := range map[string]string{
		"include: /gone.yml\n":                               "repo/gone.yml",
		"include: [{local: ci/b.yml, rules: [{if: $A}]}]\n":  "repo/ci/b.yml",
		"include: 'ci/*.yml'\n":                              "repo/ci/a.yml repo/ci/b.yml repo/deep.yml",
		"child: {trigger: {include: ci/b.yml}}\n":            "repo/ci/b.yml",
		"child: {trigger: {include: [{local: ci/a.yml}]}}\n": "repo/ci/a.yml repo/deep.yml",
		"include: ../../outside.yml\n":                       "repo/outside.yml",
		"child: {trigger: group/project}\n" + remote:         "",
	} {
		disk["repo/"+File] = &fstest.MapFile{Data: []byte(main)}
		if got := strings.Join(IncludedFiles(workspace.New(disk), "repo"), " "); got != want {
			t.Errorf("%q: got %s, want %s", main, got, want)
		}
	}
}

func TestRunnerTags(t *testing.T) {
	for main, want := range map[string]string{
		plan + "a: {tags: [x]}":                "[] false",
		"default: {tags: [x]}\na: {tags: [y]}": "[] false",
		"a: {tags: [x]}\nb: {tags: [y]}":       "[] true",

		".a: {tags: [x, y]}\nb: {extends: .a}\nc: {tags: [y, x]}\nd: {trigger: e}": "[x y] true",
	} {
		if got := fmt.Sprint(read(main).RunnerTags()); got != want {
			t.Errorf("got %s, want %s for\n%s", got, want, main)
		}
	}
}

func TestAnchorsThatMultiplyAreCutShort(t *testing.T) {
	lines := []string{".a0: &a0 [{if: $A}]"}
	for i := range 9 {
		lines = append(lines, fmt.Sprintf(".a%d: &a%[1]d [%s]", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 30)))
	}
	if got := read(strings.Join(lines, "\n") + "\njob: {rules: *a9}\n").Runs(Branch); got != Maybe {
		t.Errorf("got %d", got)
	}
}

func TestEvaluate(t *testing.T) {
	for expression, want := range map[string][2]Answer{
		`'merge_request_event' != ${CI_PIPELINE_SOURCE}`:           {No, Yes},
		`$CI_PIPELINE_SOURCE =~ /^(PUSH|web)$/i`:                   {No, Yes},
		`$CI_PIPELINE_SOURCE !~ /merge_request/`:                   {No, Yes},
		`$CI_COMMIT_BRANCH =~ /^release\/.*/`:                      {No, Maybe},
		`$CI_COMMIT_BRANCH == "develop"`:                           {No, Maybe},
		`$CI_COMMIT_REF_NAME == "main"`:                            {No, No},
		`$CI_MERGE_REQUEST_IID == null`:                            {No, Yes},
		`$CI_MERGE_REQUEST_IID != ""`:                              {Yes, Yes},
		`$CI_MERGE_REQUEST_TARGET_BRANCH_NAME == "main"`:           {Maybe, No},
		`$CI_MERGE_REQUEST_ID || $CI_COMMIT_TAG && $ANY`:           {Yes, No},
		`($CI_MERGE_REQUEST_ID || $CI_COMMIT_TAG) && $ANY == "&&"`: {Maybe, No},
		`!($CI_COMMIT_TAG)`:                                        {Yes, Yes},
		`$CI_COMMIT_TAG ==`:                                        {Maybe, Maybe},
		`($CI_COMMIT_TAG`:                                          {Maybe, Maybe},
		strings.Repeat("(", 1e6):                                   {Maybe, Maybe},
	} {
		v := &value{kind: scalar, text: expression}
		if got := [2]Answer{evaluate(v, MergeRequest), evaluate(v, Branch)}; got != want {
			t.Errorf("%.80s: got %v, want %v", expression, got, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(switching + remote + ".a: &a {only: [x], tags: [y]}\nb: {<<: *a, extends: .a}\nc: !reference [.a, only]\n")
	f.Fuzz(func(_ *testing.T, main string) {
		c := read(main)
		c.Stages()
		c.RunnerTags()
		c.Runs(MergeRequest)
		c.Runs(Branch)
	})
}
