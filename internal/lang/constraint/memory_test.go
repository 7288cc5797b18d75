package constraint

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
	"weak"
)

func TestAnOldConstraintIsLetGo(t *testing.T) {
	first := weak.Make(Of(Provider, "~> 7.7.7"))
	for n := range 2 * cacheLimit / 1024 {
		_, _ = Parse(Provider, fmt.Sprint(n, strings.Repeat(" ", 1024)))
	}
	runtime.GC()
	if first.Value() != nil {
		t.Error("the first constraint is still in memory")
	}
}
