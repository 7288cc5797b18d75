package lockfile

// Mode says whether init may write the lock file. Where none is given, lockaudit takes [ReadOnly].
type Mode string

// The modes.
const (
	ReadOnly Mode = "readonly" // init -lockfile=readonly
	Writable Mode = "writable" // a plain init
)
