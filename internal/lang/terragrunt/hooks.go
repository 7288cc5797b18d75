package terragrunt

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// commandsBeforeInit lists, for each kind of hook, the commands for which the hook runs before
// init reads the working directory.
var commandsBeforeInit = map[string][]string{
	"before_hook": {"init", "init-from-module"},
	"after_hook":  {"init-from-module", "terragrunt-read-config"},
}

// harmlessPrograms write nothing that the engine reads.
var harmlessPrograms = []string{"echo", "printf", "true", "pwd", "ls", "tflint", "tfswitch", "tfenv", "tofuenv", "tenv"}

// readHooks returns a gap for each hook that may change what init sees.
// Older configurations use hooks to copy shared files in.
func readHooks(c *tgconfig.Config, view *tgconfig.View) (o Outcome) {
	for _, terraform := range c.Blocks("terraform") {
		for _, hook := range terraform.Nested() {
			if runsBeforeInit(hook) && !isHarmlessHook(hook) {
				reason := hook.Title() + " runs a program before init, which may add files"
				o.addGap(MayAdd, diag.Gap{Pos: hook.Pos, Reason: reason})
				markHookFilesRead(hook, view)
			}
		}
	}
	return o
}

// markHookFilesRead counts as read the files of code that a hook's command names, so that the folder which it
// copies from is not taken for a root.
func markHookFilesRead(hook tgconfig.Block, view *tgconfig.View) {
	for word := range strings.FieldsSeq(strings.Join(hook.Setting("execute").Texts(), " ")) {
		if filename.IsConfig(word) {
			view.MarkMatchesRead(workspace.Join(view.Place.Dir, word))
		}
	}
}

// runsBeforeInit reports whether a block is a hook that may run before init.
func runsBeforeInit(hook tgconfig.Block) bool {
	early := commandsBeforeInit[hook.Kind]
	return early != nil && mayRunFor(hook, early)
}

// mayRunFor reports whether a hook may run for one of some commands.
func mayRunFor(hook tgconfig.Block, some []string) bool {
	commands := hook.Setting("commands")
	isAmong := func(command string) bool { return slices.Contains(some, command) }
	return commands.Reason() != nil || slices.ContainsFunc(commands.Texts(), isAmong)
}

// isHarmlessHook reports whether a hook is switched off, or runs one of [harmlessPrograms].
func isHarmlessHook(hook tgconfig.Block) bool {
	_, words := hook.Setting("execute").Items()
	return hook.Setting("if").Is("false") || len(words) > 0 && slices.ContainsFunc(harmlessPrograms, words[0].Is)
}
