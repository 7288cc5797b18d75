package pipeline

import (
	"errors"
	"fmt"
	"strings"
)

// Env is the whole environment that Terragrunt's get_env sees. It is never passed to a program.
// A nil Env means that the environment is not known, and an empty one that no variable is set.
type Env map[string]EnvValue

// EnvValue is the value of a variable. The zero EnvValue is that of a variable which is not set.
type EnvValue struct {
	Text        string
	Set         bool
	FromProcess bool // it may be a secret, so no report may show it, or anything that is made from it
}

// ParseEnv reads the values of --env, each NAME=VALUE or NAME. lookUp gives the process's value for the second form.
func ParseEnv(words []string, lookUp func(name string) (string, bool)) (Env, error) {
	if len(words) == 0 {
		return nil, nil
	}
	env := Env{}
	for _, word := range words {
		name, text, written := strings.Cut(word, "=")
		if err := CheckEnvName(name); err != nil {
			return nil, err
		}
		value := EnvValue{Text: text, Set: true}
		if !written {
			value.Text, value.Set = lookUp(name)
			value.FromProcess = value.Set
		}
		env[name] = value
	}
	return env, nil
}

// CheckEnvName refuses what cannot be the name of an environment variable.
func CheckEnvName(name string) error {
	switch {
	case name == "":
		return errors.New("a variable needs a name")
	case strings.ContainsAny(name, "= \t\r\n\x00"):
		return fmt.Errorf("%q cannot be the name of a variable", name)
	}
	return nil
}
