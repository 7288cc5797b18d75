package view

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
)

func TestAxis(t *testing.T) {
	for _, c := range []struct{ constraint, labels, bar string }{
		{"~> 1.2",
			"  1.2.0  2.0.0",
			"  [======)"},
		{"> 1.0.0, <= 10.0.0",
			"  1.0.0   10.0.0",
			"  (=======]"},
		{">= 1.0.0",
			"  1.0.0",
			"  [===>"},
		{"< 2.0.0",
			"  2.0.0",
			"<=)"},
		{"1.0.0",
			"  1.0.0",
			"  |"},
		{">= 1.0.0, != 1.5.0, < 2.0.0",
			"  1.0.0  1.5.0  2.0.0",
			"  [======x======)"},
		{"1.0.0-rc1",
			"  1.0.0-rc1",
			"  |"},
	} {
		r := constraint.Of(constraint.Provider, c.constraint).Range()
		a := newAxis([]constraint.Range{r}, nil)
		if !slices.Equal(a.labels(), []string{c.labels}) || a.bar(r) != c.bar {
			t.Errorf("%s: got\n%s\n%s\nwant\n%s\n%s", c.constraint, a.labels(), a.bar(r), c.labels, c.bar)
		}
	}
}

func TestACrowdedAxis(t *testing.T) {
	axisOf := func(count int) (a axis, all []*constraint.Version) {
		for minor := range uint64(count) {
			all = append(all, &constraint.Version{Major: 5, Minor: 10 + minor})
		}
		return newAxis(nil, all...), all
	}
	a, all := axisOf(12)
	want := []string{
		"  5.10.0    5.12.0    5.14.0    5.16.0    5.18.0    5.20.0",
		"       5.11.0    5.13.0    5.15.0    5.17.0    5.19.0    5.21.0",
		"                                                         ^ excluded",
	}
	if got := append(a.labels(), a.mark(*all[11], false)); !slices.Equal(got, want) {
		t.Errorf("got\n%s", strings.Join(got, "\n"))
	}
	a, all = axisOf(100)
	got := append(a.labels(), a.mark(*all[0], true), a.mark(*all[1], false))
	if !slices.Equal(got, []string{"", "excluded"}) {
		t.Errorf("an axis with no room draws %q", got)
	}
}
