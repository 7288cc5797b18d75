package validate

import (
	"slices"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
)

func at(file string, line int) diag.Span { return diag.Span{Filename: file, Line: line, Column: 1} }

func TestParseErrors(t *testing.T) {
	const output = `Error: Unsupported argument

  on .terraform/modules/db/main.tf line 3, in variable "a":
   3:   nonsense = 1

An argument named "nonsense" is not
expected here.

Read the manual.

Warning: Deprecated

  on main.tf line 9:

Error: Invalid provider
`
	want := []engineError{
		{
			"Unsupported argument", `An argument named "nonsense" is not expected here.`, `variable "a"`,
			at(".terraform/modules/db/main.tf", 3),
		},
		{summary: "Invalid provider"},
	}
	if got := parseErrors(output); !slices.Equal(got, want) {
		t.Errorf(" got %+v\nwant %+v", got, want)
	}
}

func TestWhichErrorsAreNew(t *testing.T) {
	const db, block = ".terraform/modules/db/", `resource "a" "b"`
	for _, c := range []struct {
		name     string
		old, now engineError
		isNew    bool
	}{
		{"on another line", engineError{at: at("main.tf", 1)}, engineError{at: at("main.tf", 2)}, false},
		{"in another file", engineError{at: at("main.tf", 1)}, engineError{at: at("more.tf", 1)}, true},
		{"elsewhere in its package", engineError{at: at(db+"a.tf", 1)}, engineError{at: at(db+"b/b.tf", 2)}, false},
		{
			"in another package",
			engineError{at: at(db+"a.tf", 1)}, engineError{at: at(".terraform/modules/db.key/a.tf", 1)}, true,
		},
		{"in another block", engineError{block: block}, engineError{block: `resource "a" "c"`}, true},
		{"of another argument", engineError{detail: `No "a" here.`}, engineError{detail: `No "b" here.`}, true},
		{"with a suggestion", engineError{detail: `No "a".`}, engineError{detail: `No "a". Did you mean "b"?`}, false},
		{
			"naming another line",
			engineError{detail: "As at a.tf:3,1-9: wrong."}, engineError{detail: "As at b.tf:4,1-5,2: wrong."}, false,
		},
		{
			"with more allowed values",
			engineError{summary: `not one of ["a"]: c`}, engineError{summary: `not one of ["a" "b"]: c`}, false,
		},
	} {
		if got := without([]engineError{c.now}, []engineError{c.old}); (len(got) > 0) != c.isNew {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
	if got := without(make([]engineError, 3), make([]engineError, 1)); len(got) != 2 {
		t.Errorf("one old error leaves %d of three new", len(got))
	}
}
