package parsed

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"sync"
)

// The linker puts its build ID, a hash of the whole program, well within this much of the start.
const headSize = 64 << 10

// build identifies this very binary, or is empty if the binary cannot be read.
// A version number would not do, since every local build has the same one.
var build = sync.OnceValue(func() string {
	name, err := os.Executable()
	if err != nil {
		return ""
	}
	program, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = program.Close() }() // it was only read
	hash := sha256.New()
	if _, err := io.CopyN(hash, program, headSize); err != nil {
		return ""
	}
	info, _ := debug.ReadBuildInfo() // this still tells builds apart where the linker was told to leave the ID out
	size, _ := program.Seek(0, io.SeekEnd)
	return fmt.Sprintf("%x %d %x", hash.Sum(nil), size, sha256.Sum256(fmt.Append(nil, info)))
})
