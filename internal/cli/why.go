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
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

type whyFlags struct {
	auditFlags
	output outputFlags
	show   string
}

func whyCommand() *cobra.Command {
	var f whyFlags
	cmd := &cobra.Command{
		Use:   "why PROVIDER|MODULE|engine [PATH...]",
		Short: "Draw every constraint on a provider or the engine, or list the calls to a module",
		Long: `Draw every constraint on a provider or on the engine along a version axis,
with the line and the calls that impose it, what is left, and the version in use.
Roots whose constraints say the same share a picture.

For a module, list each call with its version, its line and the calls that lead to it.
Name the module as for upgrade: by its address, its short name or its git source.`,
		Example: `  lockaudit why aws envs/prod
  lockaudit why integrations/github
  lockaudit why terraform-aws-modules/vpc/aws
  lockaudit why engine envs/prod --online  # with min-required and latest-allowed`,
		Args: argCount(1, math.MaxInt),
		RunE: f.why,
	}
	f.register(cmd)
	f.network.registerOnline(cmd, "download remote modules, and add the lowest and highest published version that fit")
	f.output.register(cmd)
	cmd.Flags().StringVar(&f.show, "show", "", "show `all`: every group of roots, with all its lines")
	completeFlag(cmd, "show", []string{"all"})
	return cmd
}

// why runs the why command. Its first argument names a provider, a module or the engine, and the rest are paths.
func (f *whyFlags) why(cmd *cobra.Command, args []string) error {
	if _, err := text.Choose("value of --show", cmp.Or(f.show, "all"), []string{"all"}); err != nil {
		return err
	}
	gs, err := f.openEach(cmd, args[1:])
	if err != nil {
		return err
	}
	defer gs.Close()
	ctx, word := cmd.Context(), args[0]
	roots, readBy, err := gs.Roots(ctx)
	if err != nil {
		return err
	}
	switch {
	case slices.Contains([]string{"engine", "terraform", "tofu"}, word):
		incomplete := reportIncompleteRoots(cmd, roots)
		releases, err := engineReleases(cmd, gs[0].Session, roots)
		why := view.WhyEngine(roots, releases, func(r *facts.Root, version constraint.Version) *modules.Graph {
			return readBy[r].Graphs.WithEngineAt(ctx, r, version)
		})
		return cmp.Or(f.write(cmd, why), err, incomplete)
	case !view.HasProvider(roots, word):
		incomplete := reportIncompleteRoots(cmd, roots)
		why, err := view.WhyModule(roots, word)
		if err != nil {
			return cmp.Or(incomplete, err) // an unseen module may need it
		}
		return cmp.Or(f.write(cmd, why), incomplete)
	case f.network.online:
		roots, err = gather.Map(ctx, gs[0].Run, "providers", roots, func(r *facts.Root) *facts.Root {
			return readBy[r].Providers.LookUp(ctx, r, gather.Versions)
		})
		if err != nil {
			return err
		}
	}
	incomplete := reportIncompleteRoots(cmd, roots)
	return cmp.Or(f.write(cmd, view.WhyProvider(roots, word)), incomplete)
}

// write prints the result, unfolded with --show all.
func (f *whyFlags) write(cmd *cobra.Command, why foldedResult) error {
	if f.show != "" {
		why.ShowAll()
	}
	return f.output.show(cmd, why)
}

// foldedResult is a result whose table leaves out rows, unless it is asked for all.
type foldedResult interface {
	Draw(page *screen.Page)
	ShowAll()
}

// engineReleases returns the published versions of each engine that some root uses, and none offline. A look-up that
// fails is reported on stderr, and gives the exit status.
func engineReleases(
	cmd *cobra.Command, session *registry.Session, roots []*facts.Root,
) (releases map[lockfile.Engine][]constraint.Version, status error) {
	releases = map[lockfile.Engine][]constraint.Version{}
	for _, engine := range engines {
		used := slices.ContainsFunc(roots, func(r *facts.Root) bool { return r.Engine.Name == engine })
		if !used || session.Web == nil {
			continue
		}
		versions, err := session.EngineReleases(cmd.Context(), engine)
		releases[engine] = versions
		if err != nil {
			status = reportLookupError(cmd, err)
		}
	}
	return releases, status
}
