package snapshot

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

func TestInitArgs(t *testing.T) {
	ws, err := workspace.At(fstest.MapFS{"repo/a/dev.tfvars": {}, "repo/plugins/x": {}, "home/me/x": {}}, "/repo")
	if err != nil {
		t.Fatal(err)
	}
	for words, want := range map[string]string{
		"-input=false -no-color -lock-timeout 5m -lockfile readonly -backend=false -reconfigure": "",

		"--upgrade=true -get=0":     "-get=false, -upgrade",
		"-upgrade -upgrade=false":   "",
		"-upgrade=hunter2":          "another argument: ***",
		"-hunter2 hunter2":          "another argument: ***",
		"-var b=hunter2 -var=a=1=2": "-var=a=***, -var=b=***",

		"-backend-config=token=hunter2":             "-backend-config=token=***",
		"-backend-config aHVudGVyMg==":              "-backend-config=***",
		"-backend-config=https://me:hunter2@x/?a=b": "-backend-config=***",
		"-from-module=https://me:hunter2@x/y":       "-from-module=***",

		"-var-file ./dev.tfvars -var-file=/repo/a/dev.tfvars": "-var-file=a/dev.tfvars",
		"-var-file=hunter2 -var-file=../../home/me/x":         "-var-file=***",
		"-plugin-dir=/home/me -plugin-dir ../plugins":         "-plugin-dir=***, -plugin-dir=plugins",
	} {
		rec := &recorder{ws: ws, top: "repo", initFlags: pipeline.Flags(strings.Fields(words))}
		if got := text.Join(rec.initArgs("repo/a")); got != want {
			t.Errorf("%s gives %q, want %q", words, got, want)
		}
	}
}
