package baseline

import (
	"slices"
	"testing"
)

func TestOutsidePaths(t *testing.T) {
	t.Parallel()
	for expr, want := range map[string][]outsidePath{
		`file("../a.txt")`:                                 {{"../a.txt", false}},
		`file("${path.root}/../a.txt")`:                    {{"../a.txt", false}},
		`templatefile("${path.module}/t/../../a", {})`:     {{"../a", true}},
		`filebase64sha256("${abspath(path.module)}/../a")`: {{"../a", true}},
		`"x${core::filemd5("../a")}"`:                      {{"../a", false}},
		`file("${path.module}/../a/b-${var.c}/d")`:         {{"../a", true}},
		`file("../${var.a}")`:                              {{"..", false}},
		`file(var.a ? "../b" : "../c")`:                    {{"../b", false}, {"../c", false}},
		`fileset("${path.module}/../a", "*.json")`:         {{"../a", true}},
		`fileset(path.module, "../a/**")`:                  {{"../a", true}},
		`file("${var.a}/../b")`:                            nil,
		`file("${path.module}/a/../b")`:                    nil,
		`file("/a/../b")`:                                  nil,
		`"../a"`:                                           {{"../a", false}},
		`{ dir = "${path.module}/.." }`:                    {{"..", true}},
		`format("%s/../a/%d", path.module, 1)`:             {{"../a", true}},
		`fileset("..", "a/*")`:                             {{"../a", false}},
		"1\n source = \"../a\"\n b = \"../b\"":             {{"../b", false}},
		`[file(), ".."]`:                                   nil,
		`1 # file("../a")`:                                 nil,
	} {
		if got := outsidePaths([]byte("locals {\n a = "+expr+"\n}\n"), false); !slices.Equal(got, want) {
			t.Errorf("%s: got %v", expr, got)
		}
	}
	got := outsidePaths(
		[]byte(`{"locals": {"a": "${file(\"${path.module}/../a\")}", "b": "file(\"../b\")", "source": "../c"}}`), true)
	if !slices.Equal(got, []outsidePath{{"../a", true}}) {
		t.Errorf("JSON: got %v", got)
	}
}
