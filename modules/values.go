package modules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/computed"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

// readVariables reads what gives the root's variables their values, the weakest first.
// A release that computes sources refuses a broken file during init.
func (w *walk) readVariables(root *Module) {
	if !w.release.Has(feature.ComputedSources) {
		return
	}
	var files []*tffile.File
	for _, ref := range tffile.Lister(w.root.Layout.List).Values(w.root.Dir) {
		// The engines look terraform.tfvars up by name, and so take a link that leads nowhere for no file.
		if values := w.loader.read(ref); !values.Absent || !ref.DefaultValues() {
			files = append(files, values)
		}
	}
	for _, v := range w.opts.Pipeline.Args.Vars {
		if v.File != "" {
			files = append(files, w.argumentFile(v.File))
		} else {
			files = append(files, w.argument(v.Name, v.Value))
		}
	}
	for _, named := range w.opts.Pipeline.VarFiles {
		if named.Target != "" {
			files = append(files, w.valuesIn(named.Name, named.Target))
		} else {
			files = append(files, absent(named.Name))
		}
	}
	for _, values := range files {
		w.graph.addAll(root, values.Faults, nil)
	}
	w.inputs.Values = files
	w.inputs.Input = w.withAdvice(w.inputs.Input)
}

// valuesIn reads a variables file that is named. Whatever else it is called, it is JSON only if its name ends in .json.
func (w *walk) valuesIn(name, target string) *tffile.File {
	return w.loader.read(tffile.Ref{
		Name: filename.Name{Kind: filename.Values, JSON: path.Ext(name) == ".json"}, Target: target,
	})
}

// absent stands for a variables file that may be meant for other roots, or be written later. It matters only to a
// source that uses a variable.
func absent(name string) *tffile.File {
	hint := fmt.Sprintf(`add the file, or name this root's own in a root block of %s: var_files = ["FILE"]`,
		filename.Settings)
	gap := &diag.Gap{Reason: "the root has no " + name, Hint: hint, NeedsSetting: true}
	return &tffile.File{Broken: true, Absent: true, Gap: gap}
}

func (w *walk) argumentFile(name string) *tffile.File {
	target := cmp.Or(w.root.Layout.File(path.Clean(name)), workspace.Join(w.workDir, name))
	switch values := w.valuesIn(name, target); {
	case !values.Absent:
		return values
	case w.root.Copied: // the tool that makes the copy may bring the file
		return absent(name)
	}
	return &tffile.File{Broken: true, Faults: []diag.Diagnostic{{
		Pos: w.rootStart(),
		Message: fmt.Sprintf("TF_CLI_ARGS or TF_CLI_ARGS_init gives init the variables file %s, which is not there",
			name),
		Hint: fmt.Sprintf(`correct that variable. If the pipeline writes the file, name a stand-in in %s: generated `+
			`= { %q = "FILE" }`, filename.Settings, path.Clean(name)),
	}}}
}

func (w *walk) argument(name, text string) *tffile.File {
	f := w.root.Folder
	if v, declared := f.Variables.Get("var." + name); declared {
		return computed.Assignment(v, text)
	}
	if !w.release.Has(feature.ConstVariables) || f.Broken || f.LacksBlocks {
		return new(tffile.File) // OpenTofu's init passes over it
	}
	return &tffile.File{Faults: []diag.Diagnostic{{
		Pos: w.rootStart(),
		Message: fmt.Sprintf(
			"TF_CLI_ARGS or TF_CLI_ARGS_init gives init a value for var.%s, which the root does not declare", name),
		Hint: "pass it as TF_VAR_" + name + ", which a root is free to ignore",
	}}}
}

// rootStart is the place of a fault that no line of the root is to blame for.
func (w *walk) rootStart() diag.Span {
	if files := w.root.Layout.List(w.root.Dir, filename.Config); len(files) > 0 {
		return diag.Start(files[0].Target)
	}
	return diag.Start(path.Join(w.root.Dir, filename.Lock))
}

// withAdvice adds to each variable that the environment does not set the settings which would give it a value.
func (w *walk) withAdvice(input func(name string) computed.Input) func(name string) computed.Input {
	return func(name string) computed.Input {
		in := input(name)
		if v, _ := w.root.Folder.Variables.Get("var." + name); in.Given || in.Unknown != "" || v == nil ||
			v.Default != nil {
			return in
		}
		file := cmp.Or(w.fileThatSets("var."+name), "FILE")
		in.Hint = fmt.Sprintf("pass --var-file %s, or put var_files = [%q] in %s",
			render.ShellWord(file), file, filename.Settings)
		in.NeedsSetting = true
		if w.opts.Clean {
			in.Hint += "; git may ignore that file, but a command that changes files takes no TF_VAR_ value"
		} else {
			in.Hint += ", or set TF_VAR_" + name
		}
		return in
	}
}

// fileThatSets returns the first variables file in the root, or one folder below it, that sets a variable; or "".
func (w *walk) fileThatSets(address string) string {
	files := w.root.Layout.List(w.root.Dir, filename.Values)
	listing, _ := w.tree.List(w.root.Dir)
	for _, entry := range listing {
		if entry.Type.IsDir() && !strings.HasPrefix(entry.Name, ".") {
			files = append(files, w.root.Layout.List(entry.Path, filename.Values)...)
		}
	}
	for _, ref := range files {
		if slices.ContainsFunc(w.loader.read(ref).Values, func(v tffile.NamedValue) bool {
			return v.Address == address
		}) {
			return workspace.Rel(w.root.Dir, path.Join(ref.Dir, ref.Base))
		}
	}
	return ""
}
