package pipeline

import (
	"strings"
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

// ParseInitArgs picks out of init's arguments those that [InitArgs] has a place for, and passes over the rest.
func ParseInitArgs(words []string) InitArgs {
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
	return args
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
