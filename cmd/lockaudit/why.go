package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/audit"
	"github.com/lockaudit/lockaudit/internal/command/view"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

type whyFlags struct {
	auditFlags
	output outputFlags
}

func whyCommand() *cobra.Command {
	var f whyFlags
	cmd := &cobra.Command{
		Use:   "why PROVIDER|engine [PATH...]",
		Short: "Draw every constraint on a provider or the engine, and what they leave",
		Long: `Draw every constraint on a provider or on the engine along a version axis,
with the line and the calls that impose it, what is left, and the version in use.`,
		Example: `  lockaudit why aws envs/prod
  lockaudit why integrations/github
  lockaudit why engine envs/prod --online  # with min-required and latest-allowed`,
		Args: takes(1, math.MaxInt),
		RunE: f.why,
	}
	f.register(cmd)
	f.network.registerOnline(cmd, "download remote modules, and add the lowest and highest published version that fit")
	f.output.register(cmd)
	return cmd
}

func (f *whyFlags) why(cmd *cobra.Command, args []string) error {
	ofEngine := slices.Contains([]string{"engine", "terraform", "tofu"}, args[0])
	if !ofEngine && f.network.online {
		f.look = audit.AtVersions
	}
	opts, err := f.options(cmd, args[1:])
	if err != nil {
		return err
	}
	audited, err := audit.Run(cmd.Context(), opts)
	if err != nil {
		return err
	}
	unseen := unfinished(cmd, audited.Roots, nowhere)
	if ofEngine {
		releases, err := engineReleases(cmd, opts.Online, audited.Roots)
		return cmp.Or(f.output.show(cmd, view.WhyEngine(audited.Roots, releases)), err, unseen)
	}
	why, err := view.WhyProvider(audited.Roots, args[0])
	if err != nil {
		return cmp.Or(unseen, err) // an unseen module may need it
	}
	return cmp.Or(f.output.show(cmd, why), unseen)
}

func engineReleases(cmd *cobra.Command, session *registry.Session, roots []*facts.Root) (_ map[lockfile.Engine][]constraint.Version, status error) {
	releases := map[lockfile.Engine][]constraint.Version{}
	for _, engine := range engines {
		if session != nil && slices.ContainsFunc(roots, func(r *facts.Root) bool { return r.Engine.Name == engine }) {
			var err error
			if releases[engine], err = session.EngineReleases(cmd.Context(), engine); err != nil {
				status = unanswered(cmd, err)
			}
		}
	}
	return releases, status
}
