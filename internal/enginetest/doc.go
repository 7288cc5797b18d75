// Package enginetest has the tests that compare lockaudit with a real terraform, tofu or terragrunt.
//
// They skip where that program is not installed, unless LOCKAUDIT_REQUIRE_ENGINES is set, and they skip with -short.
// LOCKAUDIT_MORE_ENGINES lists further binaries to run them with, separated as PATH is.
package enginetest
