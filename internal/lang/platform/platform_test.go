package platform

import (
	"slices"
	"strings"
	"testing"
)

func TestACallerCannotChangeTheCommonPlatforms(t *testing.T) {
	before := slices.Clone(Common())
	slices.Reverse(Common())
	if after := Common(); !slices.Equal(after, before) {
		t.Errorf("%v has become %v", before, after)
	}
}

func TestParse(t *testing.T) {
	got, err := Parse([]string{"linux_amd64", " darwin_arm64", "linux_amd64"})
	if want := []Platform{"darwin_arm64", "linux_amd64"}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v (%v), want %v", got, err, want)
	}
	for name, meant := range map[string]string{"linux/x86_64": "linux_amd64", "macOS-aarch64": "darwin_arm64"} {
		if _, err := Parse([]string{name}); err == nil || !strings.Contains(err.Error(), meant) {
			t.Errorf("%s: got %v, which should suggest %s", name, err, meant)
		}
	}
}

func TestCommonFirst(t *testing.T) {
	got := CommonFirst([]Platform{"linux_arm", "darwin_amd64", "freebsd_386", "linux_amd64", "darwin_amd64"})
	if want := []Platform{"linux_amd64", "darwin_amd64", "freebsd_386", "linux_arm"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
