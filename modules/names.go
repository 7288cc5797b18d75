package modules

import (
	"path"
	"slices"
	"strings"
)

type fileKind int

const (
	configFile fileKind = iota + 1
	testFile
	valuesFile
)

// fileName is what the name of a file says about it.
type fileName struct {
	stem   string
	kind   fileKind
	isJSON bool
	tofu   bool
}

var suffixes = map[string]fileName{
	".tf":            {kind: configFile},
	".tf.json":       {kind: configFile, isJSON: true},
	".tofu":          {kind: configFile, tofu: true},
	".tofu.json":     {kind: configFile, tofu: true, isJSON: true},
	".tftest.hcl":    {kind: testFile},
	".tftest.json":   {kind: testFile, isJSON: true},
	".tofutest.hcl":  {kind: testFile, tofu: true},
	".tofutest.json": {kind: testFile, tofu: true, isJSON: true},
	".tfvars":        {kind: valuesFile},
	".tfvars.json":   {kind: valuesFile, isJSON: true},
}

func classify(name string) (fileName, bool) {
	last := path.Ext(name)
	for _, suffix := range []string{last, path.Ext(strings.TrimSuffix(name, last)) + last} {
		if n, ok := suffixes[suffix]; ok {
			n.stem = strings.TrimSuffix(name, suffix)
			return n, n.kind != configFile || !n.hidden()
		}
	}
	return fileName{}, false
}

func (n fileName) hidden() bool { return n.stem == "" || n.stem[0] == '.' }
func (n fileName) override() bool {
	return n.stem == "override" || strings.HasSuffix(n.stem, "_override")
}

// fileRef identifies one parse: the name of a link decides the syntax of its target.
type fileRef struct {
	target string
	as     fileKind
	asJSON bool
}

// listedFile is a file as one folder has it.
type listedFile struct {
	fileRef
	fileName
	dir, name string
}

// list returns the wanted files in dir, in name order.
func (l *Loader) list(dir string, wanted func(fileName) bool) []listedFile {
	listing, _ := l.tree.List(dir) // a folder that cannot be listed is reported where it is entered
	var files []listedFile
	for _, entry := range listing {
		if name, ok := classify(entry.Name); ok && !entry.Type.IsDir() && wanted(name) {
			files = append(files, listedFile{fileRef{l.tree.RealEntry(entry), name.kind, name.isJSON}, name, dir, entry.Name})
		}
	}
	return files
}

// lister is [Loader.list], or what takes its place where a folder is put together from several.
type lister func(dir string, wanted func(fileName) bool) []listedFile

func isConfig(name fileName) bool { return name.kind == configFile }

// testsIn returns the tests of the root in dir: beside it, and in tests/.
func testsIn(list lister, dir string) []listedFile {
	isTest := func(name fileName) bool { return name.kind == testFile }
	return append(list(dir, isTest), list(path.Join(dir, testFolder), isTest)...)
}

const testFolder = "tests"

// readBy keeps the files that a release reads: OpenTofu takes x.tofu in place of x.tf.
func readBy(r release, files []listedFile) []listedFile {
	type slot struct {
		dir, stem string
		isJSON    bool
	}
	shadowed := map[slot]bool{}
	for _, f := range files {
		if f.tofu {
			shadowed[slot{f.dir, f.stem, f.isJSON}] = true
		}
	}
	return slices.DeleteFunc(files, func(f listedFile) bool {
		if f.tofu {
			return !r.has(tofuFiles)
		}
		return r.has(tofuFiles) && shadowed[slot{f.dir, f.stem, f.isJSON}]
	})
}

// valuesIn returns the variable files that the engine loads unasked, the weakest first.
func valuesIn(list lister, dir string) []listedFile {
	return slices.Concat(
		list(dir, func(n fileName) bool { return n.kind == valuesFile && n.stem == "terraform" }),
		list(dir, func(n fileName) bool { return n.kind == valuesFile && strings.HasSuffix(n.stem, ".auto") }),
	)
}
