package cliconfig

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

func initArgsOf(general, forInit string) (pipeline.InitArgs, error) {
	env := map[string]string{"TF_CLI_ARGS": general, "TF_CLI_ARGS_init": forInit, "TF_CLI_ARGS_plan": "-var-file=plan"}
	return ReadInitArgs(func(name string) string { return env[name] })
}

func TestReadInitArgs(t *testing.T) {
	for _, c := range []struct {
		general, forInit string
		want             []pipeline.VarArg
	}{
		{"", "", nil},
		{"", `-var-file "a b" -var 'm={a="$b"}'`, []pipeline.VarArg{{File: "a b"}, {Name: "m", Value: `{a="$b"}`}}},
		{"-var-file=general", "-var-file=init", []pipeline.VarArg{{File: "init"}, {File: "general"}}},
	} {
		if got, err := initArgsOf(c.general, c.forInit); err != nil || !slices.Equal(got.Vars, c.want) {
			t.Errorf("%q and %q: got %+v (%v), want %+v", c.general, c.forInit, got, err, c.want)
		}
	}
}

func TestAnOpenQuoteIsNamedAndNotShown(t *testing.T) {
	_, err := initArgsOf("", `-backend-config="password=hunter2`)
	if err == nil || !strings.HasPrefix(err.Error(), "TF_CLI_ARGS_init ") || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
