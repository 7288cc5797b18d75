package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lockaudit/lockaudit/internal/command/edit"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
)

type format string

const (
	tableFormat    format = "table"
	jsonFormat     format = "json"
	markdownFormat format = "markdown"
	htmlFormat     format = "html"
)

const toStdout = "-"

// outputFlags say in what forms, and where, a command answers.
type outputFlags struct {
	asked, files []string
	outputs      []output
}

type output struct {
	format format
	file   string
}

// register offers the table, JSON, and any more formats.
func (f *outputFlags) register(cmd *cobra.Command, more ...format) {
	formats := append([]format{tableFormat, jsonFormat}, more...)
	cmd.Flags().StringArrayVar(&f.asked, "format", nil,
		"write this `format`: "+text.Join(formats)+" (default table). Each FORMAT=FILE writes one more")
	cmd.Flags().StringArrayVar(&f.files, "output", nil, "write to this `file` in place of stdout")
	complete(cmd, "format", formats)
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.settle(formats) }
}

// settle works out the outputs before the work starts, so that a slip in a flag costs no time.
func (f *outputFlags) settle(formats []format) error {
	var bare []format
	var further []output
	for _, word := range f.asked {
		name, file, named := strings.Cut(word, "=")
		chosen, err := chooseFormat(name, formats)
		switch {
		case err != nil:
			return err
		case named:
			further = append(further, output{chosen, file})
		default:
			bare = append(bare, chosen)
		}
	}
	f.outputs = append(pair(bare, f.files), further...)
	for i, o := range f.outputs {
		sameFile := func(other output) bool { return filepath.Clean(other.file) == filepath.Clean(o.file) }
		switch {
		case o.file == "":
			return fmt.Errorf("the file for the %s format is empty", o.format)
		case filename.IsPrecious(o.file):
			return fmt.Errorf("--output %s: that is the name of an input file, which would be lost", o.file)
		case o.file != toStdout && slices.ContainsFunc(f.outputs[:i], sameFile):
			return fmt.Errorf("%s is named for two formats", o.file)
		}
		if err := refuseStrayLink(o.file); err != nil {
			return err
		}
	}
	return nil
}

// refuseStrayLink keeps a link in a repository, which a pull request may have put there, from choosing what is
// overwritten.
func refuseStrayLink(file string) error {
	if _, err := os.Readlink(file); err != nil || file == toStdout {
		return nil //nolint:nilerr // it is no link
	}
	workDir, err := os.Getwd()
	if err != nil {
		return err
	}
	ws, err := workspace.At(workspace.DiskOf(workDir), workDir)
	if err != nil {
		return err
	}
	top := ws.Top(ws.Nearest(filepath.Dir(file)))
	target, err := ws.Resolve(file)
	switch {
	case filename.IsPrecious(target):
		return fmt.Errorf("--output %s: that is a link to an input file, which would be lost", file)
	case ws.Has(top, filename.GitDir) && (err != nil || (edit.Tops{top}).Admit(ws, target) != nil):
		return fmt.Errorf("--output %s: that is a link to no file of the repository: name the file itself", file)
	}
	return nil
}

// chooseFormat is [text.Choose] for names so short that yaml would pass for a misspelling of html.
func chooseFormat(name string, formats []format) (format, error) {
	if near, ok := text.Nearest(name, formats); ok && name != "" && strings.EqualFold(name[:1], string(near[:1])) {
		return text.Choose("format", name, formats)
	}
	return "", fmt.Errorf("unknown format %q: choose from %s", name, text.Join(formats))
}

// pair gives each --format the --output in its place. Where their numbers differ, the last of each counts.
func pair(formats []format, files []string) []output {
	formats, files = slices.Insert(formats, 0, tableFormat), slices.Insert(files, 0, toStdout)
	if len(formats) != len(files) || len(files) == 1 {
		return []output{{formats[len(formats)-1], files[len(files)-1]}}
	}
	outputs := make([]output, len(files))
	for i := range files {
		outputs[i] = output{formats[i], files[i]}
	}
	return outputs[1:]
}

// try fails if some output could not be written now. It changes none.
func (f *outputFlags) try() error {
	for _, o := range f.outputs {
		if o.file == toStdout {
			continue
		}
		if err := safewrite.TryOutput(o.file); err != nil {
			return fmt.Errorf("cannot write %s, so nothing was changed: %w", o.file, err)
		}
	}
	return nil
}

// renderer writes an answer in one format.
type renderer func(w io.Writer, as format, color bool) error

// write sends each format to its destination. One that fails does not keep the others from being written.
func (f *outputFlags) write(cmd *cobra.Command, writeTo renderer) error {
	var first error
	for _, o := range f.outputs {
		if err := o.write(cmd, writeTo); first == nil {
			first = err
		}
	}
	return first
}

// write leaves a file as it was unless all of the answer can be written.
func (o output) write(cmd *cobra.Command, writeTo renderer) error {
	if o.file == toStdout {
		return writeTo(cmd.OutOrStdout(), o.format, wantsColor(cmd.OutOrStdout()))
	}
	var content bytes.Buffer
	if err := writeTo(&content, o.format, false); err != nil {
		return err
	}
	if err := safewrite.Output(o.file, content.Bytes()); err != nil {
		return fmt.Errorf("cannot write %s: %w", o.file, err)
	}
	return nil
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// answer is the result of a command that only informs. Its exported fields are its JSON.
type answer interface {
	Draw(*screen.Page)
}

func (f *outputFlags) show(cmd *cobra.Command, a answer) error {
	return f.write(cmd, func(w io.Writer, as format, color bool) error { return writeAs(w, a, as, color) })
}

// writeAs writes an answer in one of the two formats that every command has.
func writeAs(w io.Writer, a answer, as format, color bool) error {
	if as == jsonFormat {
		return render.JSON(w, a)
	}
	page := &screen.Page{Color: color}
	a.Draw(page)
	return page.Flush(w)
}
