package tfdir

import (
	"fmt"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

func TestATableFindsEachItemAtEverySize(t *testing.T) {
	var blocks Table[tffile.Declaration]
	for size := 1; size <= 3*fewItems; size++ {
		blocks.Put(tffile.Declaration{Address: fmt.Sprint(size)})
		for n := 1; n <= size; n++ {
			blocks.Put(tffile.Declaration{Address: fmt.Sprint(n), Pos: diag.Span{Line: size}})
			if got, ok := blocks.Get(fmt.Sprint(n)); !ok || got != &blocks.Items[n-1] || got.Pos.Line != size {
				t.Fatalf("item %d of %d is %v", n, size, got)
			}
		}
		if _, ok := blocks.Get("absent"); ok || len(blocks.Items) != size {
			t.Fatalf("%d items are held as %v", size, blocks.Items)
		}
	}
}
