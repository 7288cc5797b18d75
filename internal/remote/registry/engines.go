package registry

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/lockfile"
)

var releaseLists = map[lockfile.Engine]string{
	lockfile.Terraform: "https://releases.hashicorp.com/terraform/index.json",
	lockfile.OpenTofu:  "https://get.opentofu.org/tofu/api.json",
}

// EngineReleases returns an engine's published versions, sorted and without pre-releases.
func (s *Session) EngineReleases(ctx context.Context, engine lockfile.Engine) ([]constraint.Version, error) {
	return s.engines.Get(engine, func() ([]constraint.Version, error) { return s.listEngine(ctx, engine) })
}

func (s *Session) listEngine(ctx context.Context, engine lockfile.Engine) ([]constraint.Version, error) {
	variable := "LOCKAUDIT_" + strings.ToUpper(string(engine)) + "_RELEASES_URL"
	u, ok := resolveHTTPURL(new(url.URL), cmp.Or(os.Getenv(variable), releaseLists[engine]))
	if !ok {
		return nil, diag.Unanswered.Errorf("correct it", "%s is not an http or https URL", variable)
	}
	r := web.Request{URL: u, What: "the releases of " + engine.Title()}.WithNetrc()
	var document json.RawMessage
	if _, err := web.GetJSON(ctx, s.Web, r, &document); err != nil {
		return nil, withFurtherHint(err, variable+" names another list")
	}
	listed := map[constraint.Version]bool{}
	for _, name := range releaseNames(document) {
		if v, err := constraint.ParseVersion(name); err == nil && v.Prerelease == "" && v.Metadata == "" {
			listed[v] = true
		}
	}
	if len(listed) == 0 {
		return nil, r.Malformed()
	}
	return slices.SortedFunc(maps.Keys(listed), constraint.Compare), nil
}

// releaseNames reads a list of releases in HashiCorp's, OpenTofu's or GitHub's format,
// so that the LOCKAUDIT_*_RELEASES_URL variable of either engine can name a mirror of any of them.
func releaseNames(document []byte) []string {
	type item struct {
		ID  json.RawMessage // a number at GitHub
		Tag string          `json:"tag_name"`
	}
	var keyed struct{ Versions map[string]struct{} }
	var listed struct{ Versions []item }
	if json.Unmarshal(document, &keyed) == nil {
		return slices.Collect(maps.Keys(keyed.Versions))
	}
	if json.Unmarshal(document, &listed) != nil && json.Unmarshal(document, &listed.Versions) != nil {
		return nil
	}
	var names []string
	for _, v := range listed.Versions {
		names = append(names, cmp.Or(v.Tag, strings.Trim(string(v.ID), `"`)))
	}
	return names
}
