package pipeline

import (
	"reflect"
	"strings"
	"testing"
)

func TestParseInitArgs(t *testing.T) {
	for _, c := range []struct {
		words string
		want  InitArgs
	}{
		{"", InitArgs{}},
		{"-no-color -upgrade -backend-config=var=x", InitArgs{Upgrade: true}},
		{"-var-file a.tfvars --var=x=y=z", InitArgs{Vars: []VarArg{{File: "a.tfvars"}, {Name: "x", Value: "y=z"}}}},
		{"-plugin-dir=../a --plugin-dir /b", InitArgs{PluginDirs: []string{"../a", "/b"}}},
		{"-test-directory=x -test-directory y -var-file", InitArgs{TestDir: "y"}},
	} {
		if got := ParseInitArgs(strings.Fields(c.words)); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%q: got %+v, want %+v", c.words, got, c.want)
		}
	}
}
