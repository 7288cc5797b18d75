package enginetest

import (
	"regexp"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/lockaudit/lockaudit/internal/cli"
	"github.com/lockaudit/lockaudit/internal/cli/clitest"
)

// atlantisInit does what the step init of Atlantis does, and prints the arguments that the recipe has added.
const atlantisInit = `git ls-files --error-unmatch .terraform.lock.hcl >/dev/null 2>&1 || rm -f .terraform.lock.hcl
"$ENGINE" init -input=false $([ -f .terraform.lock.hcl ] || echo -upgrade) && echo "added:$TF_CLI_ARGS_init."
`

// atlantisScript returns the steps of the manual's recipe, up to init, as one shell script.
func atlantisScript(t *testing.T) (script string) {
	block := regexp.MustCompile("(?s)## Atlantis.*?```yaml\n(.*?)```").
		FindStringSubmatch(clitest.ReadFile(t, "../../docs/reference/ci.md"))
	var recipe struct {
		Workflows map[string]struct{ Plan struct{ Steps []yaml.Node } }
	}
	clitest.Must(t, yaml.Unmarshal([]byte(block[1]), &recipe))
	for _, node := range recipe.Workflows["audited"].Plan.Steps {
		if node.Value == "init" {
			break
		}
		var step struct {
			Run string
			Env struct{ Name, Command string }
		}
		clitest.Must(t, node.Decode(&step))
		if step.Run != "" {
			script += "(set +e\n" + step.Run + ") || exit\n"
		} else {
			script += "export " + step.Env.Name + `="$(` + step.Env.Command + ")\"\n"
		}
	}
	return script + atlantisInit
}

func TestTheAtlantisRecipe(t *testing.T) {
	withRealEngines(t, func(t *testing.T, e clitest.Engine) {
		s := clitest.NewSiteFor(t, e)
		s.Export("ATLANTIS_TERRAFORM_VERSION=" + e.Version)
		s.Repo.Write(".lockaudit.hcl", "engine = \""+string(e.Name)+"\"\n")
		s.Repo.WriteRoot("locked", "hashicorp/null")
		s.Repo.WriteRoot("stale", "hashicorp/null")
		s.Fix(cli.ExitClean)
		s.Repo.WriteRoot("stale", "hashicorp/null 3.1.0")
		s.Repo.WriteRoot("unlocked", "hashicorp/null")
		s.Repo.Write("bare/main.tf", "@backend local\n")
		s.Commit()
		script := atlantisScript(t)
		s.Shows(s.Sh("cd locked\n"+script), "added: -lockfile=readonly.")
		s.Shows(s.Sh("cd bare\n"+script), "added: .")
		s.Shows(s.Sh("cd unlocked\n"+script), "added: .")
		s.Repo.WriteRoot("unlocked", "hashicorp/null 3.1.0") // the lock file of the last plan is now stale
		s.Shows(s.Sh("cd unlocked\n"+script), "added: .")
		s.Shows(s.Sh("cd stale; ! (\n"+script+")"), "error[stale-selection]")
	})
}
