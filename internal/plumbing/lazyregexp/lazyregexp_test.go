package lazyregexp

import "testing"

func TestAnExpressionMatches(t *testing.T) {
	if got := New("a+").FindString("baab"); got != "aa" {
		t.Errorf("got %q", got)
	}
}

func TestAnInvalidExpressionFailsEveryTestOfItsPackage(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("it has gone unnoticed")
		}
	}()
	New("(")
}
