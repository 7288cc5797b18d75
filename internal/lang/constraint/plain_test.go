package constraint

import "testing"

func TestIsPlain(t *testing.T) {
	for text, want := range map[string]bool{
		"1.9.8": true, "v2": true, "~> 5.0": true, ">= 1.2, < 2, != 1.5.0\n": true, "1.10.0-rc1": true,
		"":               false,
		"4711":           false,
		"123456789012.0": false,
		"1.0.0-token":    false,
		"1.0.0+token":    false,
		"1.0 token":      false,
	} {
		if IsPlain(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}
