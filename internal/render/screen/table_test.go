package screen_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/lockaudit/lockaudit/internal/render/screen"
)

func drawn(rows ...screen.Row) string {
	page := new(screen.Page)
	page.Table(rows)
	return page.String()
}

func TestATableThatIsTooWide(t *testing.T) {
	long, longer := strings.Repeat("folder/", 10)+"main.tf:1", strings.Repeat("folder/", 15)+"main.tf:1"
	chain := "via " + strings.Repeat("module.a.", 10) + "module.b"
	for name, c := range map[string]struct {
		rows []screen.Row
		want []string
	}{
		"prose wraps in its column": {
			[]screen.Row{screen.Cells(long, "a version constraint of the module >= 1.0 does not parse")},
			[]string{
				"  " + long + "   a version constraint of the module",
				strings.Repeat(" ", len(long)+5) + ">= 1.0 does not parse",
			},
		},
		"a long path stands above its row": {
			[]screen.Row{screen.Cells("main.tf:1", "~> 1.0"), screen.Cells(longer, ">= 2")},
			[]string{"  main.tf:1   ~> 1.0", "  " + longer, "              >= 2"},
		},
		"a long remark stands below its row": {
			[]screen.Row{screen.Cells(long, "~> 1.0", "here"), screen.Cells(long, ">= 2", chain)},
			[]string{"  " + long + "   ~> 1.0   here", "  " + long + "   >= 2", "     " + chain},
		},
		"a path that fits no line breaks after a slash": {
			[]screen.Row{screen.Cells("a/b/c/d/e/" + longer)},
			[]string{"  a/b/c/d/e/" + strings.Repeat("folder/", 15), "     main.tf:1"},
		},
		"a drawing keeps its place": {
			[]screen.Row{{{Text: long}, {Text: strings.Repeat("= ", 25) + ">", Rigid: true}}},
			[]string{"  " + long, "     " + strings.Repeat("= ", 25) + ">"},
		},
	} {
		if got, want := drawn(c.rows...), strings.Join(c.want, "\n")+"\n"; got != want {
			t.Errorf("%s: got\n%swant\n%s", name, got, want)
		}
	}
}

func TestOnlyAPageForAPersonIsFitted(t *testing.T) {
	commit, prose := strings.Repeat("3f2a1c9d", 5), strings.Repeat("word ", 40)+"end"
	if got := drawn(screen.Cells("v1 ("+commit+")", "a")); got != "  v1 (3f2a1c9)   a\n" {
		t.Errorf("got %q", got)
	}
	page := &screen.Page{Verbatim: true}
	page.Table([]screen.Row{screen.Cells(commit, prose)})
	page.Wrapf("%s", prose)
	if got, want := page.String(), "  "+commit+"   "+prose+"\n"+prose+"\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWrapping(t *testing.T) {
	a, b := strings.Repeat("a ", 40)+"a", strings.Repeat("b ", 25)+"b"
	for name, c := range map[string]struct {
		draw func(*screen.Page)
		want string
	}{
		"between sentences": {
			func(p *screen.Page) { p.Prose(screen.Span{Text: a + ". " + b + ". c."}) }, a + ".\n" + b + ". c.\n",
		},
		"between spans": {
			func(p *screen.Page) { p.Wrap("| ", screen.Cells(a, "  "+b)...) }, a + "\n| " + b + "\n",
		},
		"before a count of the rest": {
			func(p *screen.Page) { p.Wrapf("  %s and 3 more", strings.Repeat("x", 110)) },
			"  " + strings.Repeat("x", 110) + "\n    and 3 more\n",
		},
		"after a message": {
			func(p *screen.Page) { p.Message(screen.Span{Text: "warning"}, a+a, screen.Span{Text: " (b)"}) },
			"warning: " + a + a + "\n  (b)\n",
		},
	} {
		page := new(screen.Page)
		c.draw(page)
		if got := page.String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// alphabets give each column letters of its own, so that its text can be picked out of the table again.
var alphabets = [][]rune{[]rune("gh"), []rune("日本"), []rune("ij"), []rune("é\u0301"), []rune("kl"), []rune("mn🙂")}

// randomWords returns words of very different lengths, each with some of a path's separators.
func randomWords(random *rand.Rand, letters []rune) (words []string) {
	longest := []int{3, 12, 50, 200}[random.IntN(4)]
	for range random.IntN([]int{2, 4, 30}[random.IntN(3)]) {
		word := []rune{letters[0]}
		for range random.IntN(longest) {
			word = append(word, letters[random.IntN(len(letters))])
			word = append(word, [][]rune{{'/'}, {'.'}, nil}[min(random.IntN(30), 2)]...)
		}
		words = append(words, string(word))
	}
	return words
}

func only(letters []rune, s string) string {
	return string(slices.DeleteFunc([]rune(s), func(r rune) bool { return !slices.Contains(letters, r) }))
}

var style = regexp.MustCompile(`\x1b\[[\d;]+m`)

func checkWidth(t *testing.T, seed uint64, page string) {
	t.Helper()
	for line := range strings.SplitSeq(page, "\n") {
		if twwidth.Width(line) > screen.Width || strings.HasSuffix(line, " ") {
			t.Fatalf("seed %d: %q is too wide, or ends in a space", seed, line)
		}
	}
}

func TestEveryTableFitsAndLosesNothing(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		rows, texts := make([]screen.Row, 1+random.IntN(5)), make([][]string, len(alphabets))
		for r := range rows {
			for i := range 1 + random.IntN(len(alphabets)) {
				words := randomWords(random, alphabets[i])
				rows[r] = append(rows[r], screen.Span{Style: screen.Bold, Text: strings.Join(words, " ")})
				texts[i] = append(texts[i], words...)
			}
		}
		got, coloured := drawn(rows...), &screen.Page{Color: true}
		checkWidth(t, seed, got)
		coloured.Table(rows)
		if style.ReplaceAllString(coloured.String(), "") != got {
			t.Fatalf("seed %d: colour changes the layout:\n%s\n%s", seed, got, coloured)
		}
		shown := strings.Fields(got)
		for i, words := range texts {
			if only(alphabets[i], got) != only(alphabets[i], strings.Join(words, "")) {
				t.Fatalf("seed %d: column %d has lost some text:\n%s", seed, i, got)
			}
			for _, word := range words {
				if twwidth.Width(word) <= screen.Width-5 && !slices.Contains(shown, word) {
					t.Fatalf("seed %d: %q fits a line, and is broken:\n%s", seed, word, got)
				}
			}
		}
	}
}

func TestWrappedTextStaysInert(t *testing.T) {
	pieces := []string{"::", ":", " ", "\u200b", "/", ".", "##[", "#", "\x1b", "\n", strings.Repeat("x", 55), "x"}
	command := regexp.MustCompile(`(?m)^[ \x{200b}]*::|##\[|\x1b`)
	for seed := range uint64(1000) {
		random := rand.New(rand.NewPCG(seed, 0))
		var cell strings.Builder
		for range 60 {
			cell.WriteString(pieces[random.IntN(len(pieces))])
		}
		page := new(screen.Page)
		page.Table([]screen.Row{screen.Cells("a", cell.String()), screen.Cells(cell.String())})
		page.Wrapf("a %s", &cell)
		if command.MatchString(page.String()) {
			t.Fatalf("seed %d: a runner would obey\n%s", seed, page)
		}
		for line := range strings.SplitSeq(page.String(), "\n") {
			checkWidth(t, seed, strings.TrimRight(line, " "))
		}
	}
}

func BenchmarkTable(b *testing.B) {
	for _, folder := range []string{"live", strings.Repeat("folder/", 14)} {
		var rows []screen.Row
		for i := range 10_000 {
			rows = append(rows, screen.Cells(fmt.Sprint(folder, i), "fail", "1", "0", "2 remote modules"))
		}
		for _, size := range []int{2, len(rows)} {
			b.Run(fmt.Sprintf("%d columns, %d rows each", len(folder), size), func(b *testing.B) {
				for b.Loop() {
					page := new(screen.Page)
					for table := range slices.Chunk(rows, size) {
						page.Table(table)
					}
				}
			})
		}
	}
}
