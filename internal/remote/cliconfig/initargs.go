package cliconfig

import (
	"fmt"

	"github.com/mattn/go-shellwords"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

// ReadInitArgs returns those of the arguments from [InitWords] that change what init selects.
func ReadInitArgs(getenv func(name string) string) (pipeline.InitArgs, error) {
	words, err := InitWords(getenv)
	return pipeline.ParseInitArgs(words), err
}

// InitWords returns the arguments that init takes from TF_CLI_ARGS and TF_CLI_ARGS_init, split as the engines split
// them. Its error never quotes a variable, since -backend-config often carries a password there.
//
// It is not in package pipeline because the engines' splitter imports os/exec, which the rules must not reach.
func InitWords(getenv func(name string) string) ([]string, error) {
	var words []string
	// The engines insert each variable's words straight after the command, so the general one ends up last.
	for _, name := range []string{"TF_CLI_ARGS_init", "TF_CLI_ARGS"} {
		more, err := shellwords.Parse(getenv(name)) // this expands no variable and runs no command
		if err != nil {
			const format = "%s cannot be split into arguments, and the engines would refuse it too: check its quotes"
			return nil, fmt.Errorf(format, name)
		}
		words = append(words, more...)
	}
	return words, nil
}
