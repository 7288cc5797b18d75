package syntax

import (
	"strings"
	"testing"
)

// Skim does not measure a file, so the largest of each form that it takes must be within the limits.
func TestWhatIsSkimmedIsWithinTheLimits(t *testing.T) {
	for _, form := range [][4]string{ // the second and the fourth part are repeated
		{"a = ", "[", "", "]"},
		{"a = ", "{k = ", "1", "}"},
		{"a = ", "[for x in y : ", "1", " if z]"},
		{"a = ", `"${`, "1", `}"`},
		{"a = ", "!", "b", ""},
		{"a = (", "1e-1 >=\n", "1)", ""},
		{"a = ", "a ? b : ", "c", ""},
		{"a = b", "[*]", "", ""},
		{"a = b", ".*[0]", "", ""},
		{"", "a {\n", "", "}\n"},
		{`a = "`, "%{ if a }%{ /**/ endif }", `"`, ""},
		{"a = [", "1,", "]", ""},
		{"a = <<E\n", "a\n", "E\n", ""},
		{`a = "`, "$ ", `"`, ""},
		{"a = ", "1", "", ""},
	} {
		text := func(n int) []byte {
			return []byte(form[0] + strings.Repeat(form[1], n) + form[2] + strings.Repeat(form[3], n))
		}
		givesUp := func(n int) bool {
			_, ok := Skim("f", text(n), &Outline{})
			return !ok
		}
		n := 1
		for !givesUp(2 * n) {
			n *= 2
		}
		for step := n / 2; step > n/100; step /= 2 {
			if !givesUp(n + step) {
				n += step
			}
		}
		if p := checkLimits("f", text(n+n/50), native); n < 100 || p != nil {
			t.Errorf("%q is skimmed about %d times over: %+v", form, n, p)
		}
	}
}

func TestUTF16IsNotSkimmed(t *testing.T) {
	if _, ok := Skim("f", []byte("#\x00 \x00a\x00"), &Outline{}); ok {
		t.Error("it is taken for a comment")
	}
}
