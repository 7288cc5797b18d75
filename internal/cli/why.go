package cli

import (
	"cmp"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/lockaudit/lockaudit/internal/command/view"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/lockfile"
)

type whyFlags struct {
	auditFlags
	output outputFlags
	show   string
}

func whyCommand() *cobra.Command {
	var f whyFlags
	cmd := &cobra.Command{
		Use:   "why PROVIDER|engine [PATH...]",
		Short: "Draw every constraint on a provider or the engine, and what they leave",
		Long: `Draw every constraint on a provider or on the engine along a version axis,
with the line and the calls that impose it, what is left, and the version in use.
Roots whose constraints say the same share a picture.`,
		Example: `  lockaudit why aws envs/prod
  lockaudit why integrations/github
  lockaudit why engine envs/prod --online  # with min-required and latest-allowed`,
		Args: takes(1, math.MaxInt),
		RunE: f.why,
	}
	f.register(cmd)
	f.network.registerOnline(cmd, "download remote modules, and add the lowest and highest published version that fit")
	f.output.register(cmd)
	cmd.Flags().StringVar(&f.show, "show", "", "show `all`: every group of roots, with all its lines")
	complete(cmd, "show", []string{"all"})
	return cmd
}

func (f *whyFlags) why(cmd *cobra.Command, args []string) error {
	if _, err := text.Choose("value of --show", cmp.Or(f.show, "all"), []string{"all"}); err != nil {
		return err
	}
	ofEngine := slices.Contains([]string{"engine", "terraform", "tofu"}, args[0])
	g, err := f.open(cmd, args[1:])
	if err != nil {
		return err
	}
	defer g.Close()
	roots, err := g.Roots(cmd.Context())
	if err == nil && !ofEngine && f.network.online {
		roots, err = g.LookUp(cmd.Context(), roots, gather.Versions)
	}
	if err != nil {
		return err
	}
	unseen := unfinishedIn(cmd, roots)
	if ofEngine {
		releases, err := engineReleases(cmd, g.Session, roots)
		return cmp.Or(f.answer(cmd, view.WhyEngine(roots, releases)), err, unseen)
	}
	why, err := view.WhyProvider(roots, args[0])
	if err != nil {
		return cmp.Or(unseen, err) // an unseen module may need it
	}
	return cmp.Or(f.answer(cmd, why), unseen)
}

func (f *whyFlags) answer(cmd *cobra.Command, why *view.Why) error {
	if f.show != "" {
		why.Unfold()
	}
	return f.output.show(cmd, why)
}

func engineReleases(
	cmd *cobra.Command, session *registry.Session, roots []*facts.Root,
) (_ map[lockfile.Engine][]constraint.Version, status error) {
	releases := map[lockfile.Engine][]constraint.Version{}
	for _, engine := range engines {
		if session.Web != nil && slices.ContainsFunc(roots, func(r *facts.Root) bool {
			return r.Engine.Name == engine
		}) {
			var err error
			releases[engine], err = session.EngineReleases(cmd.Context(), engine)
			if err != nil {
				status = unanswered(cmd, err)
			}
		}
	}
	return releases, status
}
