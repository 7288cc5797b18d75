package terragrunt

import (
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// earlyCommands are those whose hooks run before init has read the working directory.
var earlyCommands = map[string][]string{
	"before_hook": {"init", "init-from-module"},
	"after_hook":  {"init-from-module", "terragrunt-read-config"},
}

// These write nothing that the engine reads.
var harmlessPrograms = []string{"echo", "printf", "true", "pwd", "ls", "tflint", "tfswitch", "tfenv", "tofuenv", "tenv"}

// readHooks finds those that may change what init sees. Copying a shared file in is an old use of them.
func (u *Unit) readHooks(s *scope) {
	for _, l := range s.layers() {
		for _, terraform := range l.config.all("terraform") {
			for _, hook := range terraform.blocks {
				if l.isEarly(hook) && !l.isHarmless(hook) {
					u.own.hide(Partial, Gap{hook.pos, fmt.Sprintf("%s %q runs a program before init, which may add files", hook.kind, hook.label)})
					u.copying.hooked = true
				}
			}
		}
	}
}

func (s *scope) isEarly(hook block) bool {
	early := earlyCommands[hook.kind]
	if early == nil {
		return false
	}
	commands := s.setting(hook, "commands")
	return commands.doubt() != nil || slices.ContainsFunc(commands.texts(), func(command string) bool { return slices.Contains(early, command) })
}

func (s *scope) isHarmless(hook block) bool {
	_, words := s.setting(hook, "execute").items()
	return s.setting(hook, "if").is("false") || len(words) > 0 && slices.ContainsFunc(harmlessPrograms, words[0].is)
}

// commandLists are what the functions give that hooks are often tied to.
var commandLists = map[string]string{
	"get_terraform_commands_that_need_vars":        "apply console destroy import plan push refresh",
	"get_terraform_commands_that_need_locking":     "apply destroy import plan refresh taint untaint",
	"get_terraform_commands_that_need_input":       "apply import init plan refresh",
	"get_terraform_commands_that_need_parallelism": "apply plan destroy",
}

func commandList(name string) scopeFunction {
	if commandLists[name] == "" {
		return nil
	}
	return func(invocation) (cty.Value, error) {
		return stdlib.Split(cty.StringVal(" "), cty.StringVal(commandLists[name]))
	}
}
