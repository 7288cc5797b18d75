package edit

import "testing"

func TestPositions(t *testing.T) {
	const text = "\ufeffa\té\r\n\nb"
	for _, c := range []struct {
		isJSON             bool
		line, column, want int
	}{
		{false, 1, 1, 3}, {false, 1, 3, 5}, {true, 1, 4, 5}, {false, 1, 4, 7}, {false, 1, 99, 7},
		{false, 2, 5, 9}, {false, 3, 1, 10}, {false, 3, 2, 11}, {false, 4, 1, 11},
	} {
		p := newPositions([]byte(text), c.isJSON)
		if got := p.offset(c.line, c.column); got != c.want || p.lineAt(got) != min(c.line, 3) {
			t.Errorf("%+v: got %d, in line %d", c, got, p.lineAt(got))
		}
	}
}
