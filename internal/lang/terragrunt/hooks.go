package terragrunt

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/repo"
	"github.com/lockaudit/lockaudit/internal/lang/terragrunt/tgconfig"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// earlyCommands lists, for each kind of hook, the commands for which the hook runs before init reads the working
// directory.
var earlyCommands = map[string][]string{
	"before_hook": {"init", "init-from-module"},
	"after_hook":  {"init-from-module", "terragrunt-read-config"},
}

// harmlessPrograms write nothing that the engine reads.
var harmlessPrograms = []string{"echo", "printf", "true", "pwd", "ls", "tflint", "tfswitch", "tfenv", "tofuenv", "tenv"}

// readHooks returns a gap for each hook that may change what init sees. Older configurations use hooks to copy shared
// files in.
func readHooks(c *tgconfig.Config, view *repo.View) (o Outcome) {
	for _, terraform := range c.Blocks("terraform") {
		for _, hook := range terraform.Blocks() {
			if isEarly(hook) && !isHarmless(hook) {
				o.hide(Partial, Gap{
					Pos: hook.Pos, Reason: hook.Body().Title() + " runs a program before init, which may add files",
				})
				noteSnippets(hook, view)
			}
		}
	}
	return o
}

// noteSnippets counts as read the code that a hook names, so that the folder which it copies from is no root.
func noteSnippets(hook tgconfig.Block, view *repo.View) {
	for word := range strings.FieldsSeq(strings.Join(hook.Setting("execute").Texts(), " ")) {
		if filename.IsConfig(word) {
			view.FindAll(workspace.Join(view.Place.Dir, word))
		}
	}
}

func isEarly(hook tgconfig.Block) bool {
	early := earlyCommands[hook.Kind]
	if early == nil {
		return false
	}
	commands := hook.Setting("commands")
	return commands.Doubt() != nil || slices.ContainsFunc(commands.Texts(), func(command string) bool {
		return slices.Contains(early, command)
	})
}

func isHarmless(hook tgconfig.Block) bool {
	_, words := hook.Setting("execute").Items()
	return hook.Setting("if").Is("false") || len(words) > 0 && slices.ContainsFunc(harmlessPrograms, words[0].Is)
}
