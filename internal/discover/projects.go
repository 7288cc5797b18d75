package discover

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/plumbing/lazyregexp"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// generatorProject is the folder of a tool that writes Terraform code. Its sources look like roots, and are none.
type generatorProject struct {
	tool   string
	dir    string
	marker string // the file that it is known by

	// These two are set if the tool builds the roots that the team deploys, and not new projects from a template.
	output string // where it puts them
	build  string // the commands that write them and run init in each

	sources []string // no engine runs in or below these
	drafts  []string // in and below these, a folder is a root only once init has left a lock there
}

// claims reports whether a folder holds the tool's input, or output that is not ready.
// locked says whether the folder has a lock file.
func (p *generatorProject) claims(dir string, locked bool) bool {
	holds := func(folder string) bool { return workspace.Within(folder, dir) }
	return slices.ContainsFunc(p.sources, holds) || !locked && slices.ContainsFunc(p.drafts, holds)
}

// recognisers has a function for each tool whose projects are known.
var recognisers = []func(projectFolder) *generatorProject{terraspace, cdktf, copier, backstage, cookiecutter}

// generatorAt returns the project whose top is dir, or nil.
func generatorAt(t *workspace.Tree, dir string) *generatorProject {
	for _, recognise := range recognisers {
		if p := recognise(projectFolder{t, dir}); p != nil {
			p.dir = dir
			return p
		}
	}
	return nil
}

// projectFolder is a folder that may be the top of a generator's project.
type projectFolder struct {
	tree *workspace.Tree
	dir  string
}

func (f projectFolder) join(name string) string { return path.Join(f.dir, name) }

// read returns the name and the content of the first of some files that can be read, or "" and nil.
// It opens no file that the listing of the folder rules out.
func (f projectFolder) read(names ...string) (name string, src []byte) {
	for _, name := range names {
		if first, _, _ := strings.Cut(name, "/"); f.tree.Has(f.dir, first) {
			if src, err := f.tree.Read(f.join(name)); err == nil {
				return f.join(name), syntax.Normalize(src)
			}
		}
	}
	return "", nil
}

// terraspace returns the Terraspace project in a folder, which is known by its config/app.rb, or nil.
func terraspace(f projectFolder) *generatorProject {
	mark, src := f.read("config/app.rb")
	if !bytes.Contains(src, []byte("Terraspace")) {
		return nil
	}
	output := f.join(".terraspace-cache")
	return &generatorProject{
		tool:    "Terraspace",
		marker:  mark,
		output:  output,
		build:   "terraspace all init",
		sources: []string{f.join("app"), f.join("config"), f.join("vendor"), f.join("spec")},
		drafts:  []string{output},
	}
}

// cdktf returns the CDKTF project in a folder, which is known by its cdktf.json, or nil.
func cdktf(f projectFolder) *generatorProject {
	mark, src := f.read("cdktf.json")
	if mark == "" {
		return nil
	}
	var settings struct{ Output string }
	// A damaged file is CDKTF's to complain of, and the usual folder is the best guess.
	_ = json.Unmarshal(src, &settings)
	output := f.join(cmp.Or(settings.Output, "cdktf.out"))
	return &generatorProject{
		tool:   "CDKTF",
		marker: mark,
		output: output,
		build:  "cdktf synth, and init in each stack",
		drafts: []string{output},
	}
}

// A pattern reads this key, since Copier's YAML has tags of its own that a parser would refuse.
var subdirectory = lazyregexp.New(`(?m)^_subdirectory:[ \t]*["']?([\w./-]*)`)

// copier returns the Copier template in a folder, which is known by its copier.yml, or nil.
func copier(f projectFolder) *generatorProject {
	mark, src := f.read("copier.yml", "copier.yaml")
	if mark == "" {
		return nil
	}
	p := &generatorProject{tool: "Copier", marker: mark, drafts: []string{f.dir}}
	if match := subdirectory.FindSubmatch(src); match != nil && f.join(string(match[1])) != f.dir {
		p.sources = []string{f.join(string(match[1]))}
		p.drafts = nil
	}
	return p
}

// backstage returns the Backstage template in a folder, which is known by its template.yaml, or nil.
func backstage(f projectFolder) *generatorProject {
	mark, src := f.read("template.yaml", "template.yml")
	if !bytes.Contains(src, []byte("scaffolder.backstage.io")) {
		return nil
	}
	return &generatorProject{tool: "Backstage", marker: mark, drafts: []string{f.dir}}
}

// cookiecutter returns the folder as a Cookiecutter template if its name has a placeholder, or else nil.
func cookiecutter(f projectFolder) *generatorProject {
	if name := path.Base(f.dir); !strings.Contains(name, "{{") || !strings.Contains(name, "}}") {
		return nil
	}
	return &generatorProject{tool: "Cookiecutter", marker: f.dir, sources: []string{f.dir}}
}
