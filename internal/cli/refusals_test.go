package cli_test

import (
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/report"
)

// unpackRows writes each row as a root of one repository, and returns the folders of those roots.
func unpackRows(t *testing.T, rows []clitest.Config) (dirs []string) {
	top := t.TempDir()
	for i, row := range rows {
		dirs = append(dirs, filepath.Join(top, strconv.Itoa(i/25), strconv.Itoa(i)))
		row.Unpack(t, dirs[i])
	}
	return dirs
}

// failing reports for each of those roots whether lockaudit fails it for a release.
func failing(t *testing.T, dirs []string, release clitest.Release) []bool {
	args := append(release.Flags(), "--format=json", "--no-cache", clitest.PlatformFlag(clitest.Linux))
	for _, dir := range dirs {
		args = append(args, "--root", dir)
	}
	roots := clitest.RunInProcess(t, args...).Report(t).Roots
	if len(roots) != len(dirs) {
		t.Fatalf("%d roots, want %d", len(roots), len(dirs))
	}
	fails := make([]bool, len(dirs))
	for _, root := range roots {
		row, err := strconv.Atoi(path.Base(root.Path))
		clitest.Must(t, err)
		fails[row] = root.Verdict == report.Fail
	}
	return fails
}

func TestRefusalsAreThoseOfEachRelease(t *testing.T) {
	t.Parallel()
	recorded, rows := clitest.ReadRefusals(t)
	dirs := unpackRows(t, rows)
	for i, release := range recorded {
		if testing.Short() && !slices.Contains(shortReleases, release) {
			continue
		}
		fails := failing(t, dirs, release)
		for j, row := range rows {
			if fails[j] != (row.Marks[i] == clitest.Refused) {
				t.Errorf("%v: fails is %t, and the mark is %q: %s", release, fails[j], row.Marks[i], row.Text)
			}
		}
	}
}

// A release that is newer than the table may have gained whatever another has had, and may have blocks that
// none has yet.
func TestANewerReleaseIsGivenTheBenefitOfTheDoubt(t *testing.T) {
	t.Parallel()
	recorded, rows := clitest.ReadRefusals(t)
	rows = append(rows, clitest.Config{Text: `policy "a" {}`}, clitest.Config{Text: `variable "a" { secret = true }`})
	dirs := unpackRows(t, rows)
	for _, engine := range clitest.Engines {
		newest := 0
		for i, release := range recorded {
			if release.Name == engine {
				newest = i
			}
		}
		fails := failing(t, dirs, clitest.Release{Name: engine, Version: "1.99.0"})
		for j, row := range rows {
			if fails[j] && (row.Marks == nil || row.Marks[newest] == clitest.Accepted) {
				t.Errorf("%s: %s", engine, row.Text)
			}
		}
	}
}
