package modules

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/computed"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// rootVariables finds what gives a root's variables their values: variables files, init's arguments and the
// environment. It adds nothing to the graph.
type rootVariables struct {
	root    *rootModule
	loader  *Loader
	opts    *Options
	workDir string // where the engine runs

	// These are for [rootVariables.fileThatSets], which reads each file once, and none beyond its answer.
	setters map[string]string // by address; nil until it is first asked
	unread  []tffile.Ref
}

// files returns the variables files that init reads, the weakest first. Each -var argument counts as one.
func (r *rootVariables) files() (files []*tffile.File) {
	for _, ref := range tffile.Lister(r.root.Layout.List).Values(r.root.Dir) {
		// The engines look terraform.tfvars up by name, and so take a link that leads nowhere for no file.
		if values := r.loader.read(ref); !values.Absent || !ref.DefaultValues() {
			files = append(files, values)
		}
	}
	for _, v := range r.opts.Pipeline.Args.Vars {
		if v.File != "" {
			files = append(files, r.varFileArgument(v.File))
		} else {
			files = append(files, r.varArgument(v.Name, v.Value))
		}
	}
	for _, named := range r.opts.Pipeline.VarFiles {
		if named.Target != "" {
			files = append(files, r.readNamedFile(named.Name, named.Target))
		} else {
			files = append(files, r.absentFile(named.Name))
		}
	}
	return files
}

// readNamedFile reads a variables file that an argument or a setting names, and whose content is at target.
// Such a file may have any name, and is JSON only if that ends in .json.
func (r *rootVariables) readNamedFile(name, target string) *tffile.File {
	kind := filename.Name{Kind: filename.Values, JSON: path.Ext(name) == ".json"}
	return r.loader.read(tffile.Ref{Name: kind, Target: target})
}

// absentFile stands for a variables file that may be meant for other roots, or be written later.
// It matters only to a source that uses a variable.
func (r *rootVariables) absentFile(name string) *tffile.File {
	const hint = "add the file, or name this root's own in a root block of " + filename.Settings +
		`: var_files = ["FILE"]`
	note := r.loader.files.Tree().SpellingNote(workspace.Join(r.workDir, name), name)
	gap := &diag.Gap{Reason: "the root has no " + name + note, Hint: hint, NeedsSetting: true}
	return &tffile.File{Broken: true, Absent: true, Gap: gap}
}

// varFileArgument reads the file of a -var-file argument.
func (r *rootVariables) varFileArgument(name string) *tffile.File {
	target := cmp.Or(r.root.Layout.File(path.Clean(name)), workspace.Join(r.workDir, name))
	switch values := r.readNamedFile(name, target); {
	case !values.Absent:
		return values
	case r.root.Copied: // the tool that makes the copy may bring the file
		return r.absentFile(name)
	}
	standIn := fmt.Sprintf(`%s: generated = { %q = "FILE" }`, filename.Settings, path.Clean(name))
	fault := diag.Diagnostic{
		Pos:     r.rootStart(),
		Message: "TF_CLI_ARGS or TF_CLI_ARGS_init gives init the variables file " + name + ", which is not there",
		Hint:    "correct that variable. If the pipeline writes the file, name a stand-in in " + standIn,
	}
	fault = r.loader.files.Tree().WithSpelling(fault, target, name)
	return &tffile.File{Broken: true, Faults: []diag.Diagnostic{fault}}
}

// varArgument returns a variables file that does what the argument -var NAME=TEXT does.
func (r *rootVariables) varArgument(name, text string) *tffile.File {
	f, address := r.root.Folder, "var."+name
	if v, declared := f.Variables.Get(address); declared {
		return computed.Assignment(v, text)
	}
	if !f.Release.Has(feature.ConstVariables) || f.Broken || f.LacksBlocks {
		return new(tffile.File) // OpenTofu's init passes over it
	}
	const format = "TF_CLI_ARGS or TF_CLI_ARGS_init gives init a value for %s, which the root does not declare"
	fault := diag.Diagnostic{
		Pos:     r.rootStart(),
		Message: fmt.Sprintf(format, address),
		Hint:    "pass it as TF_VAR_" + name + ", which a root is free to ignore",
	}
	return &tffile.File{Faults: []diag.Diagnostic{fault}}
}

// rootStart returns the position for a fault that no line of the root is to blame for.
func (r *rootVariables) rootStart() diag.Span {
	if files := r.root.Layout.List(r.root.Dir, filename.Config); len(files) > 0 {
		return diag.Start(files[0].Target)
	}
	return diag.Start(path.Join(r.root.Dir, filename.Lock))
}

// fromEnvironment returns the value of TF_VAR_name as the engine gets it. For a required variable that is not set
// there, the result has a hint on how to give it a value.
func (r *rootVariables) fromEnvironment(name string) computed.Input {
	text, given := r.opts.Getenv("TF_VAR_" + name)
	in := r.root.Layout.Input(name, computed.Input{Text: text, Given: given, FromProcess: given})
	v, declared := r.root.Folder.Variables.Get("var." + name)
	if in.Given || in.Unknown != "" || !declared || !v.Required() {
		return in
	}
	file := cmp.Or(r.fileThatSets(v.Address), "FILE")
	setting := fmt.Sprintf("var_files = [%q]", file)
	in.Hint = fmt.Sprintf("pass --var-file %s, or put %s in %s", render.ShellWord(file), setting, filename.Settings)
	in.NeedsSetting = true
	if r.opts.Clean {
		in.Hint += "; git may ignore that file, but a command that changes files takes no TF_VAR_ value"
	} else {
		in.Hint += ", or set TF_VAR_" + name
	}
	return in
}

// fileThatSets returns the first variables file in the root, or one folder below it, that sets a variable; or "".
func (r *rootVariables) fileThatSets(address string) string {
	if r.setters == nil {
		r.setters, r.unread = map[string]string{}, r.filesNearby()
	}
	for ; r.setters[address] == "" && len(r.unread) > 0; r.unread = r.unread[1:] {
		ref := r.unread[0]
		name := workspace.Rel(r.root.Dir, path.Join(ref.Dir, ref.Base))
		for _, v := range r.loader.read(ref).Values {
			r.setters[v.Address] = cmp.Or(r.setters[v.Address], name)
		}
	}
	return r.setters[address]
}

// filesNearby returns the variables files in the root, and those one folder below it.
func (r *rootVariables) filesNearby() []tffile.Ref {
	files := r.root.Layout.List(r.root.Dir, filename.Values)
	listing, _ := r.loader.files.Tree().List(r.root.Dir)
	for _, entry := range listing {
		if entry.Type.IsDir() && !strings.HasPrefix(entry.Name, ".") {
			files = append(files, r.root.Layout.List(entry.Path, filename.Values)...)
		}
	}
	return files
}
