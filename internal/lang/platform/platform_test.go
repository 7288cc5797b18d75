package platform

import (
	"slices"
	"testing"
)

func TestACallerCannotChangeTheCommonPlatforms(t *testing.T) {
	before := slices.Clone(Common())
	slices.Reverse(Common())
	if after := Common(); !slices.Equal(after, before) {
		t.Errorf("%v has become %v", before, after)
	}
}
