package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/cli"
)

func TestEachPageHasTheWordsOfItsHelp(t *testing.T) {
	dir := t.TempDir()
	if err := writePages(dir); err != nil {
		t.Fatal(err)
	}
	root := cli.RootCommand()
	for _, cmd := range append(root.Commands(), root) {
		page, err := os.ReadFile(filepath.Join(dir, pageName(cmd)+".1"))
		if err != nil {
			t.Fatal(err)
		}
		if cmd.Long == "" {
			t.Errorf("%s has no description", cmd.Name())
		}
		want := append(strings.Split(cmd.Long, "\n\n"), cmd.UseLine(), cmd.Example)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(f)
			want = append(want, `\fB--`+f.Name+`\fP`, usage)
		})
		for _, text := range want {
			if !strings.Contains(strings.ReplaceAll(string(page), `\&`, ""), text) {
				t.Errorf("the page of %s lacks %q:\n%s", cmd.Name(), text, page)
			}
		}
	}
}
