package setup

import (
	"github.com/lockaudit/lockaudit/internal/render/screen"
)

// Result says what became of each file.
type Result struct {
	DryRun bool   `json:"dry_run"`
	Files  []File `json:"files"`
	Next   string `json:"next,omitempty"` // the command to run after this one
}

// File is one file that setup writes where there is none.
type File struct {
	Path    string   `json:"path"`
	Status  Status   `json:"status"`
	Remarks []string `json:"remarks"`        // what the file says, and what the user should check or do
	Diff    string   `json:"diff,omitempty"` // only in a dry run

	diff    string
	foreign bool // it is the project's own, so setup could not write it again
}

// Status says what became of a file.
type Status string

// The statuses. In a dry run, Written means that the file would be written.
const (
	Written Status = "written"
	Left    Status = "left"
)

// Draw lists the files. In a dry run, the patch comes first.
func (r *Result) Draw(page *screen.Page) {
	for _, f := range r.Files {
		page.Patch(f.Diff)
	}
	page.Break()
	for _, f := range r.Files {
		name := screen.Span{Style: screen.Bold, Text: f.Path}
		switch {
		case f.Status == Left && f.foreign:
			page.Line(screen.Span{Text: "left "}, name, screen.Span{Text: " as it is"})
		case f.Status == Left:
			const why = " as it is, since it exists: edit it, or delete it and run setup again"
			page.Line(screen.Span{Text: "left "}, name, screen.Span{Text: why})
		case r.DryRun:
			page.Line(screen.Span{Text: "would write "}, name)
		default:
			page.Line(screen.Span{Text: "wrote "}, name)
		}
		for _, remark := range f.Remarks {
			page.Linef("  %s", remark)
		}
	}
	if r.Next != "" {
		page.Break()
		page.Next(r.Next, "")
	}
}
