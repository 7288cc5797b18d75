package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/view"
	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

type explainFlags struct {
	output           outputFlags
	as, try          []string
	engine, provider string
	network          networkFlags
}

func explainCommand() *cobra.Command {
	var f explainFlags
	cmd := &cobra.Command{
		Use:   "explain CONSTRAINT",
		Short: "Show the real range of a version constraint, and its traps",
		Long: `Show what a constraint admits for a provider, for a module, and in required_version.
The three do not always agree.

Exit status: 1 if it is invalid, or admits nothing, in a dialect that was asked for, 2 could not run,
3 the look-up failed.`,
		Example: `  lockaudit explain '~> 1'
  lockaudit explain '>= 6.0.0-beta1' --as provider --try 6.0.0-beta1,6.0.0
  lockaudit explain '^5.31'
  lockaudit explain '~> 5.31' --online --provider hashicorp/aws`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("put the constraint in quotes, as in: lockaudit explain '~> 1.2'")
			}
			return argCount(1, 1)(cmd, args)
		},
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              f.explain,
	}
	f.output.register(cmd)
	cmd.Flags().StringSliceVar(&f.as, "as", text.Strings(view.Places), "read it in these `dialects`")
	cmd.Flags().StringSliceVar(&f.try, "try", nil, "say which of these `versions` it admits")
	cmd.Flags().StringVar(&f.engine, "engine", string(lockfile.Terraform),
		"read it as this `engine` does: terraform or tofu")
	cmd.Flags().StringVar(&f.provider, "provider", "",
		"with --online, list the published versions of this `address` that it admits")
	f.network.registerOnline(cmd, "look up the versions of --provider")
	completeFlag(cmd, "as", view.Places)
	completeFlag(cmd, "engine", engines)
	return cmd
}

// explain runs the explain command. It prints the explanation even if the look-up of --provider fails.
func (f *explainFlags) explain(cmd *cobra.Command, args []string) error {
	engine, err := config.ParseEngine(f.engine)
	if err != nil {
		return err
	}
	if f.network.online != (f.provider != "") {
		return errors.New("--online and --provider go together, as in: " +
			"lockaudit explain '~> 5.0' --online --provider hashicorp/aws")
	}
	if f.provider != "" && !cmd.Flags().Changed("as") {
		f.as = []string{string(view.InProvider)}
	}
	places := make([]view.Place, len(f.as))
	for i, word := range f.as {
		places[i], err = text.Choose("dialect", strings.TrimSpace(word), view.Places)
		if err != nil {
			return err
		}
	}
	explanation, err := view.Explain(args[0], places, engine, f.try)
	if err != nil {
		return err
	}
	var lookupErr error
	if c, err := constraint.Parse(constraint.Provider, args[0]); err == nil && f.network.online {
		explanation.Published, lookupErr = f.published(cmd, engine, c)
	}
	if err := cmp.Or(f.output.show(cmd, explanation), lookupErr); err != nil || explanation.Usable() {
		return err
	}
	return ExitFound
}

// published looks up the versions of --provider, and returns which of them a constraint admits.
func (f *explainFlags) published(
	cmd *cobra.Command, engine lockfile.Engine, c *constraint.Constraint,
) (*view.Published, error) {
	provider, err := lockfile.ParseAddress(f.provider, engine)
	if err != nil {
		return nil, fmt.Errorf("--provider %s: %w", f.provider, err)
	}
	f.network.prepare(cmd)
	session := &registry.Session{Web: web.NewClient(nil), Cache: f.network.cache()}
	defer session.Web.Close()
	catalog, err := session.Catalog(cmd.Context(), engine, ".", provider)
	if err != nil {
		return nil, reportLookupError(cmd, err)
	}
	versions, err := catalog.Versions(cmd.Context())
	if err != nil {
		return nil, reportLookupError(cmd, err)
	}
	if len(versions) == 0 {
		where := cmp.Or(catalog.Describe(), "provider_installation")
		return nil, fmt.Errorf("--provider %s: %s has no such provider", f.provider, where)
	}
	return view.PublishedOf(provider.Short(engine), versions, constraint.Set{c}), nil
}
