package modules

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/pipeline"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// Pipeline is what init gets in a root beside the root's own files. Its zero value adds nothing.
type Pipeline struct {
	StandIns pipeline.StandIns // for each file that the pipeline writes into the root, the file to read in its place
	Args     pipeline.InitArgs // from TF_CLI_ARGS and TF_CLI_ARGS_init
	VarFiles []VarFile         // the weakest first, and all of them stronger than Args
}

// VarFile is a variables file that a setting names.
type VarFile struct {
	Name   string // as it is written
	Target string // where the content is, or "" if this root has no such file
}

// Tests returns the test files of the root in dir: those beside it, and those in its test folder.
func (p Pipeline) Tests(list tffile.Lister, dir string) []tffile.Ref {
	files := list(dir, filename.Test)
	if tests := workspace.Join(dir, cmp.Or(p.Args.TestDir, filename.TestDir)); tests != dir {
		files = append(files, list(tests, filename.Test)...)
	}
	return files
}

// Lister wraps own so that it lists the files of the root in rootDir with the stand-ins copied over them.
func (p Pipeline) Lister(own tffile.Lister, rootDir string) tffile.Lister {
	if len(p.StandIns) == 0 {
		return own
	}
	return func(dir string, kind filename.Kind) []tffile.Ref {
		files := map[string]tffile.Ref{}
		for _, ref := range own(dir, kind) {
			files[ref.Base] = ref
		}
		for name, target := range p.StandIns {
			ref, ok := tffile.RefTo(dir, path.Base(name), target, kind)
			if ok && path.Join(rootDir, path.Dir(name)) == dir {
				files[ref.Base] = ref
			}
		}
		return slices.SortedFunc(maps.Values(files), func(a, b tffile.Ref) int { return cmp.Compare(a.Base, b.Base) })
	}
}

// rootInPlace returns the root that the engine finds in a folder, once the pipeline has copied its files in.
func (b *builder) rootInPlace(at place) rootModule {
	if len(b.opts.Pipeline.StandIns) == 0 {
		return rootModule{place: at, Folder: b.loader.rootFolder(at.Dir, b.release), Layout: inPlace{b.loader.files}}
	}
	layout := withStandIns{inPlace{b.loader.files}, b, at.Dir}
	f := &tfdir.Folder{Release: b.release}
	f.Merge(layout.List(at.Dir, filename.Config), b.loader.read)
	return rootModule{place: at, Folder: f, Layout: layout}
}

// withStandIns is the layout of a root with stand-ins.
type withStandIns struct {
	inPlace
	builder *builder
	dir     string
}

func (s withStandIns) List(dir string, kind filename.Kind) []tffile.Ref {
	return s.builder.opts.Pipeline.Lister(s.inPlace.List, s.dir)(dir, kind)
}

func (s withStandIns) File(name string) string { return s.builder.opts.Pipeline.StandIns[name] }

// Find does not follow a call into a folder with a stand-in, since other roots share what is read there.
func (s withStandIns) Find(call *Call, dir string) (place, bool) {
	for name := range s.builder.opts.Pipeline.StandIns {
		if dir != s.dir && path.Join(s.dir, path.Dir(name)) == dir && filename.IsConfig(name) {
			reason := call.Label() + " is a folder that the pipeline puts code into"
			s.builder.graph.addCallGap(call, diag.NotRead, reason, "commit that code in the module, or a link to it")
			return place{}, false
		}
	}
	return s.inPlace.Find(call, dir)
}
