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

// minSimilarity returns how similar two folders must be to count as one that has moved. ending is how many names their
// paths end in alike. For a folder that keeps its last name, the threshold is git's own. Without that hint it is
// higher, since two small roots are easily alike.
func minSimilarity(ending int) float64 {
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

// possibleMove is a folder that is gone, and one that may have taken its place.
type possibleMove struct {
	from, to   string
	similarity float64
	ending     int // how many names the two paths end in alike
}

// matchMoves maps folders that are gone to the ones that have arrived in their place.
// git's own detection of renames will not do: it pairs files, and the roots of one repository have too many in common.
func matchMoves(before *workspace.Tree, gone []string, after *workspace.Tree, arrived []string) map[string]string {
	pairs := possibleMoves(readAll(before, gone), readAll(after, arrived))
	slices.SortStableFunc(pairs, func(a, b possibleMove) int {
		return cmp.Or(cmp.Compare(b.similarity, a.similarity), cmp.Compare(b.ending, a.ending))
	})
	moved, taken := map[string]string{}, map[string]bool{}
	for _, p := range pairs {
		if moved[p.from] == "" && !taken[p.to] {
			moved[p.from] = p.to
			taken[p.to] = true
		}
	}
	return moved
}

// possibleMoves returns the pairs that are alike enough.
// Where there are too many pairs to try, whole trees were moved, so it tries only those whose paths end most alike.
func possibleMoves(gone, arrived []folderLines) []possibleMove {
	candidatesFor := func(string) []folderLines { return arrived }
	if len(gone)*len(arrived) > maxPairs {
		candidatesFor = endingMostAlike(arrived)
	}
	found := make([][]possibleMove, len(gone))
	parallel.Each(parallel.Local(), len(gone), func(i int) {
		for _, to := range candidatesFor(gone[i].dir) {
			ending := commonEnding(gone[i].dir, to.dir)
			if alike := similarity(gone[i].lines, to.lines); alike >= minSimilarity(ending) {
				found[i] = append(found[i], possibleMove{gone[i].dir, to.dir, alike, ending})
			}
		}
	})
	return slices.Concat(found...)
}

// endingMostAlike returns a search for those of some folders that have the longest [commonEnding] with a path.
// It finds none unless their last names are the same.
func endingMostAlike(folders []folderLines) func(dir string) []folderLines {
	byEnding := map[string][]folderLines{}
	for _, f := range folders {
		for _, ending := range endingsOf(f.dir) {
			byEnding[ending] = append(byEnding[ending], f)
		}
	}
	return func(dir string) []folderLines {
		for _, ending := range endingsOf(dir) {
			if alike := byEnding[ending]; alike != nil {
				return alike
			}
		}
		return nil
	}
}

// endingsOf returns a path from each of its slashes on, the longest first.
func endingsOf(dir string) (endings []string) {
	for i := range len(dir) {
		if dir[i] == '/' {
			endings = append(endings, dir[i:])
		}
	}
	return endings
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

// similarity returns the share of the longer of two sorted lists that is in the other too.
func similarity(a, b []uint64) float64 {
	most := max(len(a), len(b), 1)
	shared := 0
	for len(a) > 0 && len(b) > 0 {
		switch cmp.Compare(a[0], b[0]) {
		case -1:
			a = a[1:]
		case 1:
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
			shared++
		}
	}
	return float64(shared) / float64(most)
}

var seed = maphash.MakeSeed()

// readAll is [readLines] for many folders, in parallel.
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
		if !filename.IsCode(entry.Name) {
			continue // many roots have the same lock file, and its hashes would outweigh the rest
		}
		src, _ := t.Read(path.Join(dir, entry.Name))
		for line := range strings.Lines(string(src)) {
			if !strings.Contains(line, `"`) {
				continue // lines with no string in them are the same in every root
			}
			line = strings.ReplaceAll(strings.TrimSpace(line), "../", "") // a move to another depth changes these
			lines = append(lines, maphash.String(seed, line))
		}
	}
	slices.Sort(lines)
	return folderLines{dir, slices.Compact(lines)}
}
