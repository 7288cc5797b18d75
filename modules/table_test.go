package modules

import (
	"fmt"
	"go/token"
	"testing"
)

func TestATableFindsEachItemAtEverySize(t *testing.T) {
	var blocks table[declaration]
	for size := 1; size <= 3*fewItems; size++ {
		blocks.put(declaration{address: fmt.Sprint(size)})
		for n := 1; n <= size; n++ {
			blocks.put(declaration{fmt.Sprint(n), token.Position{Line: size}})
			if got, ok := blocks.get(fmt.Sprint(n)); !ok || got != &blocks.items[n-1] || got.pos.Line != size {
				t.Fatalf("item %d of %d is %v", n, size, got)
			}
		}
		if _, ok := blocks.get("absent"); ok || len(blocks.items) != size {
			t.Fatalf("%d items are held as %v", size, blocks.items)
		}
	}
}
