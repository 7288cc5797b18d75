package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"regexp"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/lockaudit/lockaudit/internal/jsonout"
	"github.com/lockaudit/lockaudit/internal/screen"
	"github.com/lockaudit/lockaudit/internal/text"
)

type format string

const (
	tableFormat format = "table"
	jsonFormat  format = "json"
)

var formats = []format{tableFormat, jsonFormat}

// outputFlags say in what form, and where, a command answers.
type outputFlags struct {
	format format
	file   string
}

func (f *outputFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar((*string)(&f.format), "format", string(tableFormat), "write this `format`: "+text.Join(formats))
	cmd.Flags().StringVar(&f.file, "output", "", "write to this `file` in place of stdout")
	complete(cmd, "format", formats)
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if input.MatchString(f.file) {
			return fmt.Errorf("--output %s: that is the name of an input file, which would be lost", f.file)
		}
		_, err := text.Choose("format", string(f.format), formats)
		return err
	}
}

var input = regexp.MustCompile(`\.(hcl|(tf|tofu|tfvars|tfstate)(\.json)?)$`)

// write sends what render produces to its destination. An existing file is not touched unless rendering succeeds.
func (f *outputFlags) write(cmd *cobra.Command, render func(w io.Writer, color bool) error) error {
	if f.file == "" || f.file == "-" {
		return render(cmd.OutOrStdout(), wantsColor(cmd.OutOrStdout()))
	}
	var content bytes.Buffer
	if err := render(&content, false); err != nil {
		return err
	}
	err := os.WriteFile(f.file, content.Bytes(), 0o666)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write %s: %w", f.file, failed.Err)
	}
	return err
}

func wantsColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// answer is the result of a command that only informs. Its exported fields are its JSON.
type answer interface {
	Draw(*screen.Page)
}

func (f *outputFlags) show(cmd *cobra.Command, a answer) error {
	return f.write(cmd, func(w io.Writer, color bool) error {
		if f.format == jsonFormat {
			return jsonout.Write(w, a)
		}
		page := &screen.Page{Color: color}
		a.Draw(page)
		return page.Flush(w)
	})
}
