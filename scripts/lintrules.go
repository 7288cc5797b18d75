//go:build ruleguard

// Package gorules holds the project's own lint rules, which golangci-lint runs through gocritic.
package gorules

import "github.com/quasilyte/go-ruleguard/dsl"

// sideEffectInHeader refuses an if or a switch whose header changes a variable that outlives the statement, since a
// reader takes the header for a question. Setting err in order to test it is the one accepted form.
func sideEffectInHeader(m dsl.Matcher) {
	m.Match(`if $init; $_ { $*_ }`, `if $init; $_ { $*_ } else { $*_ }`,
		`if $init; $_ { $*_ } else if $*_ { $*_ }`, `if $init; $_ { $*_ } else if $*_ { $*_ } else { $*_ }`,
		`switch $init; { $*_ }`, `switch $init; $_ { $*_ }`).
		Where(!m["init"].Text.Matches(`^([\w, ]+ :=|(_, )*err =) `)).
		At(m["init"]).
		Report(`make this a statement of its own`)
}
