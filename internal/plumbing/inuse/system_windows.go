package inuse

import "syscall"

const (
	sharingViolation syscall.Errno = 32
	lockViolation    syscall.Errno = 33
)

var (
	heldErrors         = []error{sharingViolation, lockViolation}
	heldErrorsOfRename = []error{sharingViolation, syscall.ERROR_ACCESS_DENIED}
)
