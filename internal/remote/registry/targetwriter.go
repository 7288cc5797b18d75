package registry

import (
	"crypto/rand"
	"encoding/json"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
)

// TargetWriter is a [Target] that is open for writing.
type TargetWriter struct {
	Target
	files *safewrite.Folder
	id    string // see [markerName]; "" unless the mirror is packed
}

// markerName is a file with a random ID at the top of a packed mirror. A network mirror that serves the same ID is that
// folder, or a copy of it, and so no source for it.
const markerName = "lockaudit-mirror.json"

type marker struct {
	ID string `json:"id"`
}

// WasPacked reports whether an earlier run has made the folder a packed mirror.
func (t Target) WasPacked() bool { return readJSON[marker](t, markerName).ID != "" }

// Open makes the mirror's folder if need be. The caller must close the result.
func (t Target) Open() (*TargetWriter, error) {
	files, err := safewrite.OpenFolder(t.Dir)
	if err != nil {
		return nil, t.writeError(err)
	}
	f := &TargetWriter{Target: t, files: files}
	if !t.Packed {
		return f, nil
	}
	f.id = readJSON[marker](t, markerName).ID
	if f.id == "" {
		f.id = rand.Text()
		err = putJSON(f, markerName, marker{f.id})
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// RemoveUnpacked deletes a package's folder.
func (w *TargetWriter) RemoveUnpacked(p Package) error { return w.writeError(w.files.Delete(p.Dir())) }

// Close removes whatever was fetched and not placed.
func (w *TargetWriter) Close() { w.files.Close() }

// writeError returns the diagnostic for a failed write to the mirror, or nil.
func (t Target) writeError(err error) error {
	if err == nil {
		return nil
	}
	return diag.Unwritable.Errorf(safewrite.Remedy(err), "%s cannot be written: %v", t.Shown, safewrite.Cause(err))
}

func putJSON[T any](w *TargetWriter, name string, document T) error {
	content, err := json.MarshalIndent(document, "", "  ")
	if err != nil {
		return err
	}
	return w.writeError(w.files.Put(name, append(content, '\n')))
}
