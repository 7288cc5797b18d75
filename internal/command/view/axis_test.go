package view

import (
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
		if a := newAxis([]constraint.Range{r}, nil); a.labels() != c.labels || a.bar(r) != c.bar {
			t.Errorf("%s: got\n%s\n%s\nwant\n%s\n%s", c.constraint, a.labels(), a.bar(r), c.labels, c.bar)
		}
	}
}
