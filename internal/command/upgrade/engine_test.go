package upgrade

import (
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

var engineGoal = constraint.Version{Major: 1, Minor: 9, Patch: 2}

func TestAVersionFileKeepsItsForm(t *testing.T) {
	for _, c := range []struct {
		request       facts.VersionRequest
		value, allows string
		from, to      string
	}{
		{facts.ExactVersion, "1.5.7", "1.5.7", "1.5.7", "1.9.2"},
		{facts.ExactVersion, "v1.5.7", "1.5.7", "v1.5.7", "v1.9.2"},
		{facts.ExactVersion, "1.9.2", "1.9.2", "", ""},
		{facts.VersionRange, "~> 1.5.0", "~> 1.5.0", "~> 1.5.0", "~> 1.9.2"},
		{facts.VersionRange, "~> 1.5", "~> 1.5", "", ""},
		{facts.VersionRange, "prefix:1.5", "~> 1.5.0", "1.5", "1.9"},
		{facts.LatestVersion, "latest", "", "", ""},
	} {
		file := &facts.VersionFile{Request: c.request, Value: c.value, Allows: c.allows}
		from, to, needed := versionFileEdit(file, engineGoal)
		if from != c.from || to != c.to || needed != (c.to != "") {
			t.Errorf("%s: got %q to %q", c.value, from, to)
		}
	}
}

func TestStartsAt(t *testing.T) {
	for required, want := range map[string]bool{">= 1.9.2": true, "1.5.0": true, ">= 1.5": false, "< 2.0": false} {
		if got := startsAt(constraint.Set{constraint.Of(constraint.Engine, required)}, engineGoal); got != want {
			t.Errorf("%s: got %t", required, got)
		}
	}
}
