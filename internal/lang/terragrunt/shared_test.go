package terragrunt

import (
	"maps"
	"math/rand/v2"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
)

// sharingReader returns a reader of a repository at the top of some files.
func sharingReader(files fstest.MapFS, shared *Shared, edit func(*ReaderOptions)) *Reader {
	r := readerOf(files, ".")
	given := r.given
	given.Shared = shared
	edit(&given)
	return r.With(given)
}

// unitsIn returns the units of some files, each with all its reads in place of what only its reader has.
func unitsIn(r *Reader, files fstest.MapFS) map[string]Unit {
	var found []*Unit
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if stack := r.Stack(path.Dir(name)); stack != nil {
			found = append(found, stack.Units...)
		}
	}
	for name := range files {
		found = append(found, r.Unit(path.Dir(name)))
	}
	units := map[string]Unit{}
	for _, u := range found {
		if u != nil {
			plain := *u
			plain.Reads, plain.file, plain.stack = u.AllReads(), unitFile{}, nil
			units[u.Dir] = plain
		}
	}
	return units
}

func TestSharingChangesNoUnit(t *testing.T) {
	archives, _ := filepath.Glob("../../../testdata/terragrunt/*.txtar")
	if len(archives) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		random, shared := rand.New(rand.NewPCG(1, 2)), new(Shared)
		for round := range 12 {
			files, private := fstest.MapFS{}, map[string]bool{}
			for _, file := range archive.Files {
				switch random.IntN(12) {
				case 0:
					continue
				case 1:
					file.Data = nil
				case 2:
					private[file.Name] = true
				}
				files[file.Name] = &fstest.MapFile{Data: file.Data}
			}
			inputs := []pipeline.Inputs{{}, {}, {Env: pipeline.Env{}}, {StandIns: pipeline.StandIns{}}}[round%4]
			options := func(given *ReaderOptions) {
				given.Private = func(file string) bool { return private[file] }
				given.Inputs = func(string) pipeline.Inputs { return inputs }
			}
			got := unitsIn(sharingReader(files, shared, options), files)
			for dir, want := range unitsIn(sharingReader(files, &Shared{OneVersion: true}, options), files) {
				if !reflect.DeepEqual(got[dir], want) {
					t.Fatalf("%s, round %d: %s is\n%+v, want\n%+v", name, round, dir, got[dir], want)
				}
			}
		}
	}
}

func TestAUnitIsEvaluatedAgainOnlyIfWhatItAsksDiffers(t *testing.T) {
	before := fstest.MapFS{
		"root.hcl": {Data: []byte(`locals { env = read_terragrunt_config(find_in_parent_folders("env.hcl")) }`)},
		"env.hcl":  {Data: []byte(`locals { a = [fileexists("extra"), fileset("data", "*.json")] }`)},
		"live/a/terragrunt.hcl": {Data: []byte(
			"include { path = \"../../root.hcl\" }\ndependency \"b\" { config_path = \"../b\" }\n")},
		"live/b/terragrunt.hcl": {},
		"data/a.json":           {},
	}
	for name, isShared := range map[string]bool{
		"README.md": true, "live/a/main.tf": true, "live/b/terragrunt.hcl": true, "data/a.json": true,
		"data/b.txt": true,

		"live/a/terragrunt.hcl": false, "root.hcl": false, "env.hcl": false, "live/env.hcl": false, "extra": false,
		"data/b.json": false, ".terragrunt-excludes": false,
	} {
		after, shared := maps.Clone(before), new(Shared)
		after[name] = &fstest.MapFile{Data: []byte("# edited")}
		first := sharingReader(before, shared, func(*ReaderOptions) {}).Unit("live/a")
		second := sharingReader(after, shared, func(*ReaderOptions) {}).Unit("live/a")
		if got := first.file.place == second.file.place; got != isShared {
			t.Errorf("with %s edited, shared is %t", name, got)
		}
	}
}

// changeOf is a change of one name.
type changeOf string

func (c changeOf) Touches(name string) bool { return name == string(c) }

// ReadsChange does not call AllReads, which would always evaluate the unit, so the two could come to differ.
func TestAChangeIsReadJustIfItIsAmongAllReads(t *testing.T) {
	archives, _ := filepath.Glob("../../../testdata/terragrunt/*.txtar")
	stackFolders := 0
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files, names := fstest.MapFS{}, []string{}
		for _, file := range archive.Files {
			files[file.Name], names = &fstest.MapFile{Data: file.Data}, append(names, file.Name, path.Dir(file.Name))
		}
		r := readerOf(files, ".")
		for dir := range unitsIn(r, files) {
			u := r.Unit(dir)
			if u.stack != nil {
				stackFolders += len(u.stack.folders)
			}
			reads := u.AllReads()
			for _, changed := range slices.Concat(names, reads) {
				if got := u.ReadsChange(changeOf(changed)); got != slices.Contains(reads, changed) {
					t.Errorf("%s: %s reads %v, and for %s got %v", name, dir, reads, changed, got)
				}
			}
		}
	}
	if stackFolders == 0 {
		t.Error("no case has a stack that copies a folder")
	}
}
