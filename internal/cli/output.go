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

	"github.com/lockaudit/lockaudit/internal/edit"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/render"
	"github.com/lockaudit/lockaudit/internal/render/screen"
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

// outputFlags say in what formats, and where, a command writes its result.
type outputFlags struct {
	asked   []string // each --format, as FORMAT or FORMAT=FILE
	files   []string // each --output
	outputs []output // what those two come to, once they are parsed
}

// output is one format, and the file that it goes to.
type output struct {
	format format
	file   string
}

// register adds --format and --output to a command, with the table, JSON, and any more formats to choose from.
func (f *outputFlags) register(cmd *cobra.Command, more ...format) {
	formats := append([]format{tableFormat, jsonFormat}, more...)
	cmd.Flags().StringArrayVar(&f.asked, "format", nil,
		"write this `format`: "+text.Join(formats)+" (default table). Each FORMAT=FILE writes one more")
	cmd.Flags().StringArrayVar(&f.files, "output", nil, "write to this `file` in place of stdout")
	completeFlag(cmd, "format", formats)
	cmd.PreRunE = func(*cobra.Command, []string) error { return f.parse(formats) }
}

// parse turns --format and --output into the list of outputs, and refuses any that would overwrite an input file or
// another output. It runs before the work starts, so that a mistake in a flag costs no time.
func (f *outputFlags) parse(formats []format) error {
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
	f.outputs = append(pairOutputs(bare, f.files), further...)
	for i, o := range f.outputs {
		sameFile := func(other output) bool { return filepath.Clean(other.file) == filepath.Clean(o.file) }
		switch {
		case o.file == "":
			return fmt.Errorf("the file for the %s format is empty", o.format)
		case filename.MustNotBeOverwritten(o.file):
			return fmt.Errorf("--output %s: that is the name of an input file, which would be lost", o.file)
		case o.file != toStdout && slices.ContainsFunc(f.outputs[:i], sameFile):
			return fmt.Errorf("%s is named for two formats", o.file)
		}
		if err := refuseUnsafeLink(o.file); err != nil {
			return err
		}
	}
	return nil
}

// refuseUnsafeLink fails if an output is a symbolic link to an input file, or one that leads out of its repository. A
// pull request could add such a link in order to choose what is overwritten.
func refuseUnsafeLink(file string) error {
	if _, err := os.Readlink(file); err != nil || file == toStdout {
		return nil //nolint:nilerr // it is no link
	}
	ws, err := currentWorkspace()
	if err != nil {
		return err
	}
	top := ws.Top(ws.Nearest(filepath.Dir(file)))
	target, err := ws.Resolve(file)
	switch {
	case filename.MustNotBeOverwritten(target):
		return fmt.Errorf("--output %s: that is a link to an input file, which would be lost", file)
	case ws.Has(top, filename.GitDir) && (err != nil || (edit.Tops{top}).CheckWritable(ws, target) != nil):
		return fmt.Errorf("--output %s: that is a link to no file of the repository: name the file itself", file)
	}
	return nil
}

// chooseFormat returns the format with a name. Unlike [text.Choose] it suggests only a format with the same first
// letter, since the names are so short that yaml would pass for a misspelling of html.
func chooseFormat(name string, formats []format) (format, error) {
	if near, ok := text.Nearest(name, formats); ok && name != "" && strings.EqualFold(name[:1], string(near[:1])) {
		return text.Choose("format", name, formats)
	}
	return "", fmt.Errorf("unknown format %q: choose from %s", name, text.Join(formats))
}

// pairOutputs gives the nth --format the nth --output. Where their numbers differ, the last of each counts. The
// defaults are the table and stdout.
func pairOutputs(formats []format, files []string) []output {
	formats = slices.Insert(formats, 0, tableFormat)
	files = slices.Insert(files, 0, toStdout)
	if len(formats) != len(files) || len(files) == 1 {
		return []output{{formats[len(formats)-1], files[len(files)-1]}}
	}
	outputs := make([]output, len(files))
	for i := range files {
		outputs[i] = output{formats[i], files[i]}
	}
	return outputs[1:]
}

// checkWritable fails if some output file could not be written at this moment. It changes none.
func (f *outputFlags) checkWritable() error {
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

// renderer writes a result in one format.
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

// write renders the result to stdout or to the file. It leaves the file as it was unless the whole result
// can be written.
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

// isTerminal reports whether w is a terminal that can show colours and a progress bar.
func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// wantsColor reports whether w is a terminal, and the user has not set NO_COLOR.
func wantsColor(w io.Writer) bool { return isTerminal(w) && os.Getenv("NO_COLOR") == "" }

// drawable is a result that can be written as a table. Its exported fields are its JSON.
type drawable interface {
	Draw(*screen.Page)
}

// show writes a result that has only the table and JSON to every output.
func (f *outputFlags) show(cmd *cobra.Command, result drawable) error {
	return f.write(cmd, func(w io.Writer, as format, color bool) error { return writeAs(w, result, as, color) })
}

// writeAs writes a result in one of the two formats that every command has.
func writeAs(w io.Writer, result drawable, as format, color bool) error {
	if as == jsonFormat {
		return render.JSON(w, result)
	}
	page := &screen.Page{Color: color}
	result.Draw(page)
	return page.Flush(w)
}
