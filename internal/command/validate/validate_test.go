package validate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/policy"
)

// side returns the root in dir, which calls a release of acme/db/aws on its second line.
func side(t *testing.T, dir, release string) Side {
	opts := gathertest.Options()
	opts.Roots = []string{dir}
	call := gathertest.Call("db", "acme/db/aws", `version = "`+release+`"`)
	g := gathertest.Files{dir + "/main.tf": call}.Open(t, opts)
	roots, err := g.Roots(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return Side{roots[0], g}
}

var (
	inOwnFile = engineError{summary: "Own", detail: "It is wrong.", at: at("main.tf", 3)}
	inModule  = engineError{summary: "Theirs", at: at(".terraform/modules/db/main.tf", 7)}
)

func TestCheck(t *testing.T) {
	fails := func(s stage, found ...engineError) *answer {
		return &answer{version: constraint.Version{Major: 1}, stage: s, errors: found}
	}
	passes, oldFault := fails(validating), engineError{summary: "Stale lock"}
	forbid := func(s Side) {
		s.Violations = []facts.Violation{{Violation: &policy.Violation{Kind: policy.NotAllowed}}}
	}
	for _, c := range []struct {
		name          string
		before, after *answer // nil for no answer
		adjust        func(Change)
		gained        int
		validated     bool
		said          string // a part of the warning or the error
	}{
		{name: "no error", after: passes, validated: true},
		{name: "a new error", before: passes, after: fails(validating, inOwnFile), gained: 1, validated: true},
		{name: "init fails now", before: passes, after: fails(initializing, inOwnFile), gained: 1},
		{
			name: "an old error", before: fails(validating, inOwnFile), after: fails(validating, inOwnFile),
			validated: true, said: "its old errors may hide new ones",
		},
		{
			name: "init has always failed", before: fails(initializing, inModule), after: fails(initializing, inModule),
			said: "not validated, since init fails before this change and after it",
		},
		{
			name: "init is mended", before: fails(initializing, oldFault), after: fails(validating, inOwnFile),
			said: "its errors may be old ones",
		},
		{
			name:   "init is mended, and the new release fails",
			before: fails(initializing, oldFault), after: fails(validating, inOwnFile, inModule), gained: 1,
		},
		{name: "no answer", said: "no network"},
		{name: "no answer before", after: fails(validating, inOwnFile), said: "before is not known: no network"},
		{
			name: "a unit", adjust: func(c Change) { c.After.Kind = facts.TerragruntUnit },
			said: "not validated, since only Terragrunt can assemble Terragrunt units",
		},
		{name: "a library", adjust: func(c Change) { c.After.Library = true }, said: "no root calls this module"},
		{name: "a forbidden source", adjust: func(c Change) { forbid(c.After) }, said: "the policy does not allow"},
		{
			name: "a source that was forbidden", adjust: func(c Change) { forbid(c.Before) },
			after: fails(validating, inOwnFile), said: "its errors may be old ones",
		},
	} {
		change := Change{side(t, "r", "1.0.0"), side(t, "r", "2.0.0")}
		if c.adjust != nil {
			c.adjust(change)
		}
		o := change.check(t.Context(), func(_ context.Context, s Side, _ bool) (answer, error) {
			if a := map[Side]*answer{change.Before: c.before, change.After: c.after}[s]; a != nil {
				return *a, nil
			}
			return answer{}, errors.New("no network")
		})
		said := fmt.Sprint(o.warnings, o.err)
		if len(o.gained) != c.gained || o.validated != c.validated || !strings.Contains(said, c.said) {
			t.Errorf("%s: got %+v", c.name, o)
		}
	}
}

// refusals is a [Log] that keeps a line for each refusal.
type refusals struct {
	Log
	lines []string
}

func (l *refusals) Refuse(r *facts.Root, at diag.Span, reason, remedy string) {
	l.lines = append(l.lines, fmt.Sprintf("%s:%d: %s; %s", r.Locate(at).File, at.Line, reason, remedy))
}

func TestEachCauseHasOneReasonInAllItsRoots(t *testing.T) {
	another := engineError{summary: "Other", at: at(".terraform/modules/db/sub/main.tf", 1)}
	var all []complaint
	add := func(dir, from, to string, found ...engineError) {
		for _, e := range found {
			all = append(all, Change{side(t, dir, from), side(t, dir, to)}.complaintOf(e, validating))
		}
	}
	add("a", "1.0.0", "1.0.0", inOwnFile, inModule)
	add("b", "1.0.0", "1.0.0", another)
	add("c", "1.0.0", "1.0.0", inModule)
	add("d", "1.0.0", "2.0.0", inOwnFile, inModule)
	log := new(refusals)
	refuse(log, all)
	const (
		stays = ": afterwards, validate fails in acme/db/aws 1.0.0: Theirs (main.tf:7), and 1 more error; " +
			"upgrade that module in the same command: add acme/db/aws to the targets"
		moves = ": afterwards, validate fails in acme/db/aws 2.0.0: Theirs (main.tf:7); " +
			"choose another release of acme/db/aws, or upgrade the providers it needs in the same command"
		own = ": afterwards, validate fails: Own: It is wrong (also at d/main.tf:3); " +
			"change that code first; if no form suits both versions, upgrade without --validate and change it then"
	)
	want := []string{
		"a/main.tf:2" + stays, "b/main.tf:2" + stays, "c/main.tf:2" + stays, "d/main.tf:2" + moves,
		"a/main.tf:3" + own, "d/main.tf:3" + own,
	}
	if !slices.Equal(log.lines, want) {
		t.Errorf("got\n%s", strings.Join(log.lines, "\n"))
	}
}
