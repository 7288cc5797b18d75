package lockfile

import (
	"fmt"
	"runtime"
	"testing"
	"weak"
)

func TestAnOldBlockIsLetGo(t *testing.T) {
	first := weak.Make(parseBlockCached([]byte(`provider "example.com/a/old" { version = "1.0.0" }`)))
	if first.Value() == nil {
		t.Fatal("the block is not sound")
	}
	for n := range blockCache.Limit/8192 + 1 {
		Parse(Name, fmt.Appendf(nil, "%8192s# %d\n", "", n))
	}
	runtime.GC()
	if first.Value() != nil {
		t.Error("the first block is still in memory")
	}
}
