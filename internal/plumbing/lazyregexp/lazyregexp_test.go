package lazyregexp

import "testing"

func TestOnlyATestCompilesAtOnce(t *testing.T) {
	panics := func(f func()) (did bool) {
		defer func() { did = recover() != nil }()
		f()
		return false
	}
	if !panics(func() { New("(") }) {
		t.Error("an invalid expression has gone unnoticed in a test")
	}
	inTest = false
	defer func() { inTest = true }()
	if invalid := New("("); !panics(func() { invalid.MatchString("") }) || New("a+").FindString("baab") != "aa" {
		t.Error("an expression is not compiled on its first use")
	}
}
