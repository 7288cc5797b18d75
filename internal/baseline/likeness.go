package baseline

import (
	"cmp"
	"hash/maphash"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// maxPairs is the most pairs of folders that are all compared.
const maxPairs = 250_000

// leastLikeness returns how alike two folders must be. For a folder that keeps its last name, that is git's own
// threshold. Without that hint it is higher, since two small roots are easily alike.
func leastLikeness(ending int) float64 {
	if ending > 0 {
		return 0.5
	}
	return 0.75
}

// folderLines is the distinct lines of a folder's configuration, hashed and in order.
type folderLines struct {
	dir   string
	lines []uint64
}

// pair is a folder that is gone, and one that may have taken its place.
type pair struct {
	from, to string
	likeness float64
	ending   int // how many names the two paths end in alike
}

// pairUp maps folders that are gone to the ones that have arrived in their place.
// git's own detection of renames will not do: it pairs files,
// and the roots of one repository have too many files in common.
func pairUp(before *workspace.Tree, gone []string, after *workspace.Tree, arrived []string) map[string]string {
	pairs := candidates(readAll(before, gone), readAll(after, arrived))
	slices.SortStableFunc(pairs, func(a, b pair) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(b.ending, a.ending))
	})
	moved, taken := map[string]string{}, map[string]bool{}
	for _, p := range pairs {
		if moved[p.from] == "" && !taken[p.to] {
			moved[p.from], taken[p.to] = p.to, true
		}
	}
	return moved
}

// candidates returns the pairs that are alike enough.
// Where there are too many pairs to try, whole trees were moved, so it tries only those whose paths end most alike.
func candidates(gone, arrived []folderLines) []pair {
	found := make([][]pair, len(gone))
	parallel.Each(parallel.Local(), len(gone), func(i int) {
		least := 0
		if len(gone)*len(arrived) > maxPairs {
			for _, to := range arrived {
				least = max(least, 1, commonEnding(gone[i].dir, to.dir))
			}
		}
		for _, to := range arrived {
			if ending := commonEnding(gone[i].dir, to.dir); ending >= least {
				if alike := likeness(gone[i].lines, to.lines); alike >= leastLikeness(ending) {
					found[i] = append(found[i], pair{gone[i].dir, to.dir, alike, ending})
				}
			}
		}
	})
	return slices.Concat(found...)
}

// commonEnding returns how many whole names two paths have in common at their ends.
func commonEnding(a, b string) (names int) {
	for i, j := len(a)-1, len(b)-1; i >= 0 && j >= 0 && a[i] == b[j]; i, j = i-1, j-1 {
		if a[i] == '/' {
			names++
		}
	}
	return names
}

// likeness returns the share of the longer of two sorted lists that is in the other too.
func likeness(a, b []uint64) float64 {
	most, shared := max(len(a), len(b), 1), 0
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0], b[0]) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			a, b, shared = a[1:], b[1:], shared+1
		}
	}
	return float64(shared) / float64(most)
}

var seed = maphash.MakeSeed()

func readAll(t *workspace.Tree, dirs []string) []folderLines {
	folders := make([]folderLines, len(dirs))
	parallel.Each(parallel.Local(), len(dirs), func(i int) { folders[i] = readLines(t, dirs[i]) })
	return folders
}

// readLines hashes the lines of a folder's code that can tell it from another root.
func readLines(t *workspace.Tree, dir string) folderLines {
	var lines []uint64
	listing, _ := t.List(dir) // a folder that cannot be read has no lines, and so is like no other
	for _, entry := range listing {
		// Not the lock file: many roots have the same, and its hashes would outweigh the rest.
		if filename.IsCode(entry.Name) {
			src, _ := t.Read(path.Join(dir, entry.Name))
			for line := range strings.Lines(string(src)) {
				// Lines with no string in them are the same in every root. "../" is dropped because a move to another
				// depth changes it.
				if strings.Contains(line, `"`) {
					lines = append(lines, maphash.String(seed, strings.ReplaceAll(strings.TrimSpace(line), "../", "")))
				}
			}
		}
	}
	slices.Sort(lines)
	return folderLines{dir, slices.Compact(lines)}
}
