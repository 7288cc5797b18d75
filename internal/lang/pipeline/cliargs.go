package pipeline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// InitArgs is the arguments of init that change what it selects.
// Paths are as written: absolute, or relative to where the engine runs.
type InitArgs struct {
	Vars       []VarArg // the weakest first
	PluginDirs []string // if there are any, providers come from nowhere else
	TestDir    string   // empty for the default
	Upgrade    bool     // init selects anew, whatever the lock file has
}

// VarArg is one -var-file, or if File is empty, one -var.
type VarArg struct {
	File        string
	Name, Value string
}

// Flag is one argument of init, with its value.
type Flag struct {
	Name  string // with one dash, though it may be written with two; a word that is no flag stands as it is
	Value string // empty if there is none
}

// flagsWithValues are the flags of init whose value may be the next word.
var flagsWithValues = []string{
	"-backend-config", "-from-module", "-lock-timeout", "-lockfile", "-plugin-dir", "-test-directory", "-var",
	"-var-file",
}

// Flags pairs init's arguments with their values. It drops a last flag that lacks its value.
func Flags(words []string) (flags []Flag) {
	for i := 0; i < len(words); i++ {
		name, value, joined := strings.Cut(words[i], "=")
		if strings.HasPrefix(name, "--") {
			name = name[1:]
		}
		if !joined && slices.Contains(flagsWithValues, name) {
			i++
			if i == len(words) {
				break
			}
			value = words[i]
		}
		flags = append(flags, Flag{name, value})
	}
	return flags
}

// ParseInitArgs picks out of init's arguments those that [InitArgs] has a place for, and passes over the rest.
func ParseInitArgs(words []string) InitArgs {
	var args InitArgs
	for _, flag := range Flags(words) {
		switch flag.Name {
		case "-var-file":
			args.Vars = append(args.Vars, VarArg{File: flag.Value})
		case "-var":
			name, value, _ := strings.Cut(flag.Value, "=")
			args.Vars = append(args.Vars, VarArg{Name: name, Value: value})
		case "-plugin-dir":
			args.PluginDirs = append(args.PluginDirs, flag.Value)
		case "-upgrade":
			args.Upgrade, _ = strconv.ParseBool(cmp.Or(flag.Value, "true"))
		case "-test-directory":
			args.TestDir = flag.Value
		}
	}
	return args
}
