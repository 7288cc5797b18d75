package terragrunt

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"testing/fstest"

	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

func TestCycleFinderAgainstWalking(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		count, edges := 1+random.IntN(10), map[string][]string{}
		anyDir := func() string { return strconv.Itoa(random.IntN(count)) }
		for range random.IntN(2 * count) {
			from := anyDir()
			edges[from] = append(edges[from], anyDir())
		}
		leadsTo := func(from, to string) bool {
			reached := []string{from}
			for range count {
				for _, dir := range reached {
					reached = text.Union(reached, edges[dir])
				}
			}
			return slices.Contains(reached, to)
		}
		visited := map[string]bool{}
		finder := newCycleFinder(func(dir string) []string {
			if visited[dir] {
				t.Fatalf("%v: %s is visited twice", edges, dir)
			}
			visited[dir] = true
			return edges[dir]
		})
		for range 20 {
			a, b := anyDir(), anyDir()
			if got, want := finder.joins(a, b), leadsTo(a, b) && leadsTo(b, a); got != want {
				t.Fatalf("%v: joins(%s, %s) = %t", edges, a, b, got)
			}
		}
	}
}

func TestEachDependencyThatLeadsBackIsAnError(t *testing.T) {
	files := fstest.MapFS{}
	for unit, others := range map[string]string{"a": "bce", "b": "d", "c": "d", "d": "a", "e": "", "f": "a", "g": "g"} {
		var config []byte
		for _, other := range others {
			config = fmt.Appendf(config, "dependency \"%c\" { config_path = \"../%[1]c\" }\n", other)
		}
		files[unit+"/terragrunt.hcl"] = &fstest.MapFile{Data: config}
	}
	reader := readerOf(files, ".")
	for unit, want := range map[string][]int{"a": {1, 2}, "b": {1}, "d": {1}, "e": nil, "f": nil, "g": {1}} {
		var lines []int
		for _, invalid := range reader.Unit(unit).Errors() {
			lines = append(lines, invalid.Pos.Line)
		}
		if !slices.Equal(lines, want) {
			t.Errorf("%s has errors on the lines %v, want %v", unit, lines, want)
		}
	}
}
