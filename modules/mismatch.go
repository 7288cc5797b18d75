package modules

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/reference"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// Mismatch is one way in which a call does not fit its module. Every release refuses it, though most only after init.
type Mismatch struct {
	Kind  MismatchKind
	Name  string   // of the input or the output
	Meant string   // what the module has that is spelt much like Name, or ""
	Pos   Position // of the argument, the call or the reference
}

// MismatchKind says what does not fit.
type MismatchKind int

// The kinds of mismatch.
const (
	UnknownInput  MismatchKind = iota // the call sets an input that is no variable
	MissingInput                      // the call does not set a required variable
	UnknownOutput                     // the caller reads an output that the module does not have
)

// callSite is the code on both sides of a call. A graph keeps it only on request, since it takes much memory.
type callSite struct {
	loader         *Loader
	block          *tffile.Call
	caller, module *tfdir.Folder
	private        func(file string) bool    // as [Options.Private]
	origin         func(diag.Span) diag.Span // where a generated line was written; nil if the root has none
}

// Mismatches returns what does not fit between the call and its module. It parses the caller's files in full, so it
// costs more than the graph did. It returns none unless all of both folders was seen, and the module was downloaded or
// [Options.KeepCallSites] was set.
func (c *Call) Mismatches() []Mismatch {
	s := c.site
	if s == nil {
		return nil
	}
	mismatches := append(inputMismatches(s.block, s.module), s.outputMismatches()...)
	inPrivateModule := func() bool {
		return slices.ContainsFunc(s.module.Files, func(f tffile.Ref) bool { return s.isPrivate(c.Target, f.Target) })
	}
	for i := range mismatches {
		m := &mismatches[i]
		if s.origin != nil {
			m.Pos = s.origin(m.Pos)
		}
		isPrivate := s.isPrivate(c.Caller, m.Pos.Filename)
		if m.Kind == MissingInput {
			isPrivate = inPrivateModule()
		}
		if isPrivate {
			m.Name = withheldName
		}
		if isPrivate || inPrivateModule() {
			m.Meant = ""
		}
	}
	return mismatches
}

// isPrivate reports whether no message may quote a file of a module.
func (s *callSite) isPrivate(m *Module, file string) bool {
	return s.private != nil && !m.isDownloaded(file) && s.private(file)
}

// withheldName takes the place of a name that only a private file has.
const withheldName = "(a name that is not shown)"

// inputMismatches returns a call's unknown and missing arguments. A misspelt argument is one mismatch, and not two.
func inputMismatches(call *tffile.Call, module *tfdir.Folder) (mismatches []Mismatch) {
	unknown, missing := module.MismatchedInputs(call)
	for _, name := range unknown {
		m := Mismatch{Kind: UnknownInput, Name: name, Pos: call.Arguments[name].Pos}
		if meant, near := text.Nearest(name, unsetVariables(call, module)); near {
			m.Meant = meant
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == meant })
		}
		mismatches = append(mismatches, m)
	}
	for _, name := range missing {
		mismatches = append(mismatches, Mismatch{Kind: MissingInput, Name: name, Pos: call.Pos})
	}
	return mismatches
}

// unsetVariables returns the names of a module's variables that a call gives no value.
func unsetVariables(call *tffile.Call, module *tfdir.Folder) (names []string) {
	for _, v := range module.Variables.Items {
		if call.Arguments[v.Name()] == nil {
			names = append(names, v.Name())
		}
	}
	return names
}

// inputFaults returns the faults for which an init that checks inputs refuses a call: one for each unknown argument,
// and one for all that are missing.
func inputFaults(call *tffile.Call, module *tfdir.Folder) (faults []diag.Diagnostic) {
	var missing []string
	for _, m := range inputMismatches(call, module) {
		if m.Kind == MissingInput {
			if module.InitNeedsInput(m.Name) {
				missing = append(missing, m.Name)
			}
			continue
		}
		hint := "delete the argument, or declare the variable in that module"
		if m.Meant != "" {
			hint = "write " + m.Meant
		}
		message := fmt.Sprintf("%s sets %s, which is no variable of that module", call.Address, m.Name)
		faults = append(faults, diag.Diagnostic{Pos: m.Pos, Message: message, Hint: hint, AboutInputs: true})
	}
	if len(missing) == 0 {
		return faults
	}
	hint := "add " + missing[0] + " = ... to the call"
	if call.Arguments[missing[0]] != nil {
		hint += "; an override file cannot be the only one to set it"
	}
	message := fmt.Sprintf("%s does not set %s, which that module requires", call.Address, text.Some(missing, 6))
	return append(faults, diag.Diagnostic{Pos: call.Pos, Message: message, Hint: hint, AboutInputs: true})
}

// outputMismatches returns the caller's references to outputs that the module does not have.
func (s *callSite) outputMismatches() (mismatches []Mismatch) {
	repetition := reference.Single
	if s.block.Arguments["count"] != nil {
		repetition = reference.Count
	} else if s.block.Arguments["for_each"] != nil {
		repetition = reference.ForEach
	}
	references := s.loader.references(s.caller)[s.block.Address]
	if len(references) == 0 {
		return nil
	}
	outputs := s.loader.outputs(s.module)
	for _, r := range references {
		name := r.Output(repetition)
		if name == "" || slices.Contains(outputs, name) {
			continue
		}
		m := Mismatch{Kind: UnknownOutput, Name: name, Pos: r.Pos}
		if meant, near := text.Nearest(name, outputs); near {
			m.Meant = meant
		}
		mismatches = append(mismatches, m)
	}
	return mismatches
}

// outputs returns the names of a module's outputs. Its folder does not hold them, since a plain audit needs none.
func (l *Loader) outputs(f *tfdir.Folder) (names []string) {
	for _, ref := range f.Files {
		for _, output := range l.read(ref).Outputs {
			names = append(names, strings.TrimPrefix(output.Address, "output."))
		}
	}
	return names
}

// references returns where a folder reads outputs, by the address of the call.
func (l *Loader) references(f *tfdir.Folder) map[string][]reference.Reference {
	return l.referencesIn.Get(f, func() map[string][]reference.Reference {
		merged, overrides := reference.Arguments{}, reference.Arguments{}
		for _, ref := range f.Files {
			if ref.Override() {
				maps.Copy(overrides, l.files.References(ref))
				continue
			}
			for key, found := range l.files.References(ref) {
				merged[key] = append(merged[key], found...)
			}
		}
		maps.Copy(merged, overrides)
		byCall := map[string][]reference.Reference{}
		for _, r := range merged.InOrder() {
			byCall[r.Call] = append(byCall[r.Call], r)
		}
		return byCall
	})
}
