package pipeline

import (
	"fmt"
	"strings"

	"github.com/mattn/go-shellwords"
)

// InitArgs is the arguments of init that change what it selects.
// Paths are as written: absolute, or relative to where the engine runs.
type InitArgs struct {
	Vars       []VarArg // the weakest first
	PluginDirs []string // if there are any, providers come from nowhere else
	TestDir    string   // empty for the default
}

// VarArg is one -var-file, or if File is empty, one -var.
type VarArg struct {
	File        string
	Name, Value string
}

// ReadInitArgs reads the two variables. It passes over the arguments that [Init] has no place for.
// Its error never quotes a variable, since -backend-config often carries a password there.
func ReadInitArgs(getenv func(name string) string) (InitArgs, error) {
	var words []string
	// The engines put each variable's words straight after the command, the general one first, so that one ends up
	// last.
	for _, name := range []string{"TF_CLI_ARGS_init", "TF_CLI_ARGS"} {
		more, err := shellwords.Parse(getenv(name)) // this expands no variable and runs no command
		if err != nil {
			return InitArgs{}, fmt.Errorf(
				"%s cannot be split into arguments, and the engines would refuse it too: check its quotes", name)
		}
		words = append(words, more...)
	}
	var args InitArgs
	for i := 0; i < len(words); i++ {
		flag, value, joined := strings.Cut(words[i], "=")
		take := args.setterFor(flag)
		switch {
		case take == nil:
		case joined:
			take(value)
		case i+1 < len(words):
			i++
			take(words[i])
		}
	}
	return args, nil
}

// setterFor returns the function that takes a flag's value, or nil. A flag may start with one dash or two.
func (args *InitArgs) setterFor(flag string) func(value string) {
	switch strings.Replace(flag, "--", "-", 1) {
	case "-var-file":
		return func(file string) { args.Vars = append(args.Vars, VarArg{File: file}) }
	case "-var":
		return func(assignment string) {
			name, value, _ := strings.Cut(assignment, "=")
			args.Vars = append(args.Vars, VarArg{Name: name, Value: value})
		}
	case "-plugin-dir":
		return func(dir string) { args.PluginDirs = append(args.PluginDirs, dir) }
	case "-test-directory":
		return func(dir string) { args.TestDir = dir }
	}
	return nil
}
