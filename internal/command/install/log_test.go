package install

import (
	"reflect"
	"testing"
)

func TestALogHasOneDiagnosticForEachCauseAndTheWorstFirst(t *testing.T) {
	of := func(status Status, reason string, roots ...string) Diagnostic {
		return Diagnostic{Status: status, Reason: reason, Roots: roots}
	}
	log := Log{
		of(Warning, "left", "a"), of(Unanswered, "down", "b"), of(Refused, "forged", "c"), of(Unanswered, "down", "a"),
	}
	want := Log{of(Refused, "forged", "c"), of(Unanswered, "down", "a", "b"), of(Warning, "left", "a")}
	if got := log.Merged(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
	for length, want := range []Status{"", "", Unanswered, Refused} {
		if got := log[:length].Worst(); got != want {
			t.Errorf("the worst of the first %d is %q, want %q", length, got, want)
		}
	}
}
