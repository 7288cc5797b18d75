package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/judge"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/report"
)

// refusal is a row of testdata/refusals.txt, which explains its own format.
type refusal struct {
	written string
	marks   []string // one for each release
}

const (
	accepted = "."
	refused  = "x"
)

func readRefusals(t *testing.T) (recorded []engineRelease, rows []refusal) {
	for line := range strings.Lines(readText(t, "../../testdata/refusals.txt")) {
		marks, written, isRow := strings.Cut(strings.TrimSpace(line), " | ")
		switch words := strings.Fields(line); {
		case len(words) == 0 || words[0] == "#":
		case isRow:
			rows = append(rows, refusal{written, strings.Split(strings.ReplaceAll(marks, " ", ""), "")})
		default:
			for _, version := range words[1:] {
				recorded = append(recorded, engineRelease{lockfile.Engine(words[0]), version})
			}
		}
	}
	return recorded, rows
}

var (
	namedFile  = regexp.MustCompile(`^([\w./-]+): ?(.*)`)
	lineBreaks = strings.NewReplacer("{ ", "{\n", " }", "\n}", "; ", "\n")
)

func (r refusal) files() gathertest.Files {
	files := gathertest.Files{}
	for content := range strings.SplitSeq(r.written, " ## ") {
		name := "main.tf"
		if match := namedFile.FindStringSubmatch(content); match != nil {
			name, content = match[1], match[2]
		}
		if !strings.HasSuffix(name, ".json") {
			content = lineBreaks.Replace(content)
		}
		files[name] = content + "\n"
	}
	return files
}

// failing returns the rows that lockaudit fails for a release. Each row is a root of one repository.
func failing(t *testing.T, rows []refusal, release engineRelease) map[string]bool {
	all, byDir, opts := gathertest.Files{}, map[string]string{}, gathertest.Options()
	opts.Engine, opts.EngineVersion = string(release.engine), release.version
	for i, row := range rows {
		dir := strconv.Itoa(i/25) + "/" + strconv.Itoa(i)
		byDir[dir], opts.Roots = row.written, append(opts.Roots, dir)
		for name, content := range row.files() {
			all[dir+"/"+name] = content
		}
	}
	fails := map[string]bool{}
	for _, root := range all.Run(t, opts).Roots {
		fails[byDir[root.Path()]] = judge.Predict(root) == report.Fail
	}
	return fails
}

func TestRefusalsAreThoseOfEachRelease(t *testing.T) {
	t.Parallel()
	recorded, rows := readRefusals(t)
	for i, release := range recorded {
		if testing.Short() && !slices.Contains(shortReleases, release) {
			continue
		}
		fails := failing(t, rows, release)
		for _, row := range rows {
			if fails[row.written] != (row.marks[i] == refused) {
				t.Errorf("%v: fails is %t, and the mark is %q: %s",
					release, fails[row.written], row.marks[i], row.written)
			}
		}
	}
}

// A release that is newer than the table may have gained whatever another has had, and may have blocks that none has
// yet.
func TestANewerReleaseIsGivenTheBenefitOfTheDoubt(t *testing.T) {
	t.Parallel()
	recorded, rows := readRefusals(t)
	rows = append(rows, refusal{written: `policy "a" {}`}, refusal{written: `variable "a" { secret = true }`})
	for _, engine := range engines {
		newest := 0
		for i, release := range recorded {
			if release.engine == engine {
				newest = i
			}
		}
		fails := failing(t, rows, engineRelease{engine, "1.99.0"})
		for _, row := range rows {
			if fails[row.written] && (row.marks == nil || row.marks[newest] == accepted) {
				t.Errorf("%s: %s", engine, row.written)
			}
		}
	}
}

// Each row takes a run of the engine, so most are left out unless further engines are asked for.
func TestRealEnginesRefuseAsRecorded(t *testing.T) {
	recorded, rows := readRefusals(t)
	step := 16
	if os.Getenv("LOCKAUDIT_MORE_ENGINES") != "" {
		step = 1
	}
	withRealEngines(t, func(t *testing.T, e realEngine) {
		t.Parallel()
		column := slices.Index(recorded, e.engineRelease)
		if column < 0 {
			t.Skipf("nothing is recorded for %v", e.engineRelease)
		}
		for i := 0; i < len(rows); i += step {
			dir := t.TempDir()
			for name, content := range rows[i].files() {
				write(t, filepath.Join(dir, name), []byte(content))
			}
			if verdict, output := e.observe(dir,
				false); (verdict == report.Pass) != (rows[i].marks[column] == accepted) {
				t.Errorf("%s: observed %s\n%s", rows[i].written, verdict, output)
			}
		}
	})
}
