package pipeline

import (
	"reflect"
	"strings"
	"testing"
)

func read(general, forInit string) (InitArgs, error) {
	return ReadInitArgs(func(name string) string {
		return map[string]string{
			"TF_CLI_ARGS": general, "TF_CLI_ARGS_init": forInit, "TF_CLI_ARGS_plan": "-var-file=plan.tfvars",
		}[name]
	})
}

func TestForInit(t *testing.T) {
	for _, c := range []struct {
		general, forInit string
		want             InitArgs
	}{
		{"", "", InitArgs{}},
		{"-no-color", "-upgrade -backend-config=var=x", InitArgs{}},
		{
			"", `-var-file "a b.tfvars" --var=x=y=z -var 'm={a="$b"}'`,
			InitArgs{Vars: []VarArg{{File: "a b.tfvars"}, {Name: "x", Value: "y=z"}, {Name: "m", Value: `{a="$b"}`}}},
		},
		{"-var-file=general", "-var-file=init", InitArgs{Vars: []VarArg{{File: "init"}, {File: "general"}}}},
		{
			"", "-plugin-dir=../a --plugin-dir /b -test-directory=x -test-directory y -var-file",
			InitArgs{PluginDirs: []string{"../a", "/b"}, TestDir: "y"},
		},
	} {
		if got, err := read(c.general, c.forInit); err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q and %q: got %+v (%v), want %+v", c.general, c.forInit, got, err, c.want)
		}
	}
}

func TestAnOpenQuoteIsNamedAndNotShown(t *testing.T) {
	_, err := read("", `-backend-config="password=hunter2`)
	if err == nil || !strings.HasPrefix(err.Error(), "TF_CLI_ARGS_init ") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
