//go:build unix

package inuse

// An open file stands in no other program's way here.
var heldErrors, heldErrorsOfRename []error
