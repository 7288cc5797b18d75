package constraint

import "testing"

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"~> 1.2, != 1.2.3", ">= 1.0.0-beta1, < 2", "=1.3.0+build5", "v1.2.3.4", "1.00-", "9X55555555555555555555",
		"^1.x || 2 - 3",
	} {
		f.Add(seed, uint8(0), uint8(1), uint8(2), uint8(3))
		f.Add(seed, uint8(1), uint8(1), uint8(2), uint8(3))
	}
	f.Fuzz(func(t *testing.T, text string, dialect, major, minor, patch uint8) {
		d := Dialect(dialect % 4)
		c, err := parse(d, text)
		if err != nil {
			if right := SuggestValid(d, text); right != "" && Of(d, right) == nil {
				t.Errorf("the advice for %q is %q, which is invalid too", text, right)
			}
			return
		}
		v := Version{Major: uint64(major), Minor: uint64(minor), Patch: uint64(patch)}
		c.Traps()
		if c.Admits(v) && c.Range().Empty() {
			t.Errorf("%q admits %s, and is called empty", text, v)
		}
		if normal := (Set{c}).Normal(); d == Provider {
			if again, err := parse(d, normal); err != nil || (Set{again}).Normal() != normal ||
				again.Admits(v) != c.Admits(v) {
				t.Errorf("the normal form of %q is %q, which reads otherwise (%v)", text, normal, err)
			}
		}
	})
}
