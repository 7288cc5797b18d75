package tffile

import (
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

var corpus = flag.String("corpus", "", "also compare every file below these `folders`, separated as PATH is")

var samples = map[parseKey]string{
	{"f", filename.Config, false, false}: `
terraform {
  required_version = ">= 1.5"
  backend "s3" {}
  required_providers {
    aws = { source = "hashicorp/aws", version = "~> 5.0", configuration_aliases = [aws.eu] }
    odd = { source = "a_b/c" }
    bad = { source = "a/b/c/d", version = "^1" }
  }
}
language {
  compatible_with { opentofu = ">= 1.12" }
}
provider "aws" { alias = "us" }
provider "aws" { version = "5.0" }
resource "aws_vpc" "a" { provider = aws.us["a"] }
provider "aws" { for_each = {} }
output "a" {}
removed {
  lifecycle {}
}
import {
  to       = module.a.aws_vpc.a[0]
  provider = aws.us
}
module "a" {
  source    = "acme/net/aws"
  version   = local.version
  providers = { aws = aws.us["a"] }
  lifecycle { enabled = true }
}
module "b" { providers = local.providers }
variable "a" {
  default   = 1
  type      = number
  const     = true
  sensitive = true
  ephemeral = true
  nullable  = true
}
locals { version = "1.0" }
`,
	{"f", filename.Test, false, false}:   "mock_provider \"aws\" {}\nrun \"a\" {\n  module { source = \"./a\" }\n}\n",
	{"f", filename.Test, true, false}:    "\uFEFF{}",
	{"f", filename.Values, true, false}:  `{"a": [1]}`,
	{"f", filename.Values, false, false}: "\uFEFFa = \"é\"\r\nb = <<E\nb\nE\na = 2\n",
	{"f", filename.Config, true, false}:  `{"module": {"a": {"source": "./a"}`,
}

// compare fails the test unless a file has the same facts, positions and messages as hcl/v2 alone gives it.
// It reports whether the scanner took the file.
func compare(t testing.TB, key parseKey, src []byte) bool {
	t.Helper()
	checkGlance(t, key, src)
	if _, sound := syntax.Skim(key.target, src, formats[key.kind].outline); !sound || key.isJSON {
		return false
	}
	if got, want := parseOnce(key, src), parseWhole(key, src); !reflect.DeepEqual(got, want) {
		t.Fatalf("%s\nis skimmed to\n%+v\nand parsed to\n%+v", src, got, want)
	}
	return true
}

// parseOnce parses as a reader does, and then spoils the memory that the facts must not point into.
func parseOnce(key parseKey, src []byte) *File {
	p := parsers.Get().(*parser)
	defer parsers.Put(p)
	src = slices.Clone(src)
	file := p.parse(key, src)
	clear(src)
	p.parse(everything, []byte(samples[everything]))
	return file
}

var everything = parseKey{"f", filename.Config, false, false}

type sample struct {
	key parseKey
	src []byte
}

func sampleOf(name string, src []byte) (sample, bool) {
	n := filename.Of(filepath.ToSlash(name))
	return sample{parseKeyOf(Ref{Name: n, Target: "f"}), src}, n.Kind != filename.Other && !n.JSON
}

// macro matches the shorthand that the cases are written in.
var macro = regexp.MustCompile(`(?m)^@.*$`)

// cases returns the files of the project's cases, which have every construct that is read, and every fault.
func cases(t testing.TB) []sample {
	all := []sample{{everything, []byte(samples[everything])}}
	names, _ := filepath.Glob("../../../testdata/cases/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			if s, ok := sampleOf(file.Name, macro.ReplaceAll(file.Data, nil)); ok &&
				len(strings.TrimSpace(string(s.src))) > 0 {
				all = append(all, s)
			}
		}
	}
	return all
}

// argument matches a line that sets one, as its name and its value.
var argument = regexp.MustCompile(`(?m)^ *([\w-]+) *= *(.*[^\[{(\n])$`)

// shuffler gives the arguments of one case the names and values that others have,
// so that each check meets each kind of value.
type shuffler struct {
	cases     []sample
	arguments [][][]byte
}

func newShuffler(t testing.TB) shuffler {
	s := shuffler{cases: cases(t)}
	for _, c := range s.cases {
		s.arguments = append(s.arguments, argument.FindAllSubmatch(c.src, -1)...)
	}
	return s
}

func (s shuffler) file(seed uint64) (parseKey, []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	c := s.cases[random.IntN(len(s.cases))]
	c.key.override = c.key.kind == filename.Config && random.IntN(8) == 0
	return c.key, argument.ReplaceAllFunc(c.src, func(line []byte) []byte {
		own, other := argument.FindSubmatch(line), s.arguments[random.IntN(len(s.arguments))]
		return [][]byte{
			line, line, slices.Concat(own[1], []byte(" = "), other[2]), slices.Concat(line, []byte("\n"), other[0]),
		}[random.IntN(4)]
	})
}

func TestSkimmingChangesNoFact(t *testing.T) {
	const files = 3000
	s, skimmed := newShuffler(t), 0
	for _, c := range s.cases {
		compare(t, c.key, c.src)
	}
	for seed := range uint64(files) {
		if key, src := s.file(seed); compare(t, key, src) {
			skimmed++
		}
	}
	if skimmed < files/2 {
		t.Errorf("only %d of %d files were skimmed", skimmed, files)
	}
}

// TestFilesOnDisk holds the scanner against hcl/v2 on real files. Good folders for -corpus are public repositories of
// modules, and the test fixtures of Terraform, OpenTofu and Terragrunt.
func TestFilesOnDisk(t *testing.T) {
	for _, dir := range append(filepath.SplitList(*corpus), "../../../testdata/example") {
		var files, skimmed int
		err := filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
			s, ok := sampleOf(name, nil)
			if err != nil || !ok || !entry.Type().IsRegular() {
				return err
			}
			src, err := os.ReadFile(name)
			files++
			if compare(t, s.key, src) {
				skimmed++
			}
			return err
		})
		t.Logf("%s: %d files, %d skimmed", dir, files, skimmed)
		if err != nil || skimmed == 0 {
			t.Errorf("nothing in %s was skimmed: %v", dir, err)
		}
	}
}

func FuzzFile(f *testing.F) {
	for key, src := range samples {
		f.Add([]byte(src), uint8(key.kind-filename.Config), key.isJSON)
	}
	for _, c := range cases(f) {
		f.Add(c.src, uint8(c.key.kind-filename.Config), false)
	}
	f.Fuzz(func(t *testing.T, src []byte, kind uint8, isJSON bool) {
		key := parseKey{"f", filename.Config + filename.Kind(kind%3), isJSON, kind > 127}
		if compare(t, key, src) {
			return
		}
		if file := parseOnce(key, src); file.Broken && len(file.Faults) == 0 && file.Gap == nil {
			t.Errorf("%q is broken, and nothing says why", src)
		}
	})
}

// FuzzShuffled reaches the checks of values, which a fuzzer that changes bytes seldom does.
func FuzzShuffled(f *testing.F) {
	s := newShuffler(f)
	f.Add(uint64(0))
	f.Fuzz(func(t *testing.T, seed uint64) {
		key, src := s.file(seed)
		compare(t, key, src)
	})
}
