package install

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/modules"
)

// receiptName is a file in the data folder that says which package lockaudit has put under each key. The manifest
// cannot say that: it has no commit and no hash, and init drops any field that it does not know.
const receiptName = "lockaudit-modules.json"

// WriteLayout makes the folder modules in init's data folder hold a layout. It returns the keys of the packages that
// it has written. If it fails or is killed, there is no manifest that names a half package, or a wrong one.
func WriteLayout(ctx context.Context, dataDir string, layout *modules.Layout) (written map[string]bool, _ error) {
	if layout.Manifest == nil {
		return nil, nil
	}
	dir := filepath.Join(dataDir, filename.ModulesDir)
	oldReceipt, receipt := readReceipt(dataDir), map[string]string{}
	maps.Copy(receipt, oldReceipt)
	var stale []modules.PackageFolder
	for _, p := range layout.Packages {
		pkg := p.Call.Target.Package
		if p.Archive == nil {
			continue
		}
		receipt[p.Key] = pkg.Hash + " " + pkg.Commit
		isOurs := p.Listed && receipt[p.Key] == oldReceipt[p.Key]
		if !holds(filepath.Join(dir, p.Key), p.Archive, isOurs) {
			stale = append(stale, p)
		}
	}
	manifest, _ := os.ReadFile(filepath.Join(dir, filename.Manifest)) // there is none before the first run
	if len(stale) > 0 || !bytes.Equal(manifest, layout.Manifest) {
		var err error
		written, err = replace(ctx, dir, stale, layout.Manifest)
		if err != nil {
			return written, err
		}
	}
	if maps.Equal(receipt, oldReceipt) {
		return written, nil
	}
	content, err := json.Marshal(receipt)
	if err != nil {
		return written, err
	}
	return written, safewrite.WriteUnsynced(filepath.Join(dataDir, receiptName), bytes.NewReader(content))
}

// readReceipt returns the hash and commit of each key. With no receipt, every folder is compared strictly.
func readReceipt(dataDir string) (receipt map[string]string) {
	content, _ := os.ReadFile(filepath.Join(dataDir, receiptName))
	_ = json.Unmarshal(content, &receipt)
	return receipt
}

// replace unpacks some packages beside their folders, and then puts them and the manifest in place.
func replace(
	ctx context.Context, dir string, packages []modules.PackageFolder, manifest []byte,
) (written map[string]bool, _ error) {
	folder, err := safewrite.OpenFolder(dir)
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	temporaries := make([]string, len(packages))
	for i, p := range packages {
		temporaries[i] = folder.Temporary()
		// git leaves modes to the umask, and the engines give a file from an archive the mode of its entry.
		pkg := p.Call.Target.Package
		opts := unpack.Options{Links: true, ExactModes: pkg.Commit == ""}
		err := folder.Fill(temporaries[i], func(into *os.Root) error { return unpack.Zip(ctx, p.Archive, into, opts) })
		if err != nil && !safewrite.IsDiskError(err) {
			err = diag.Refused.Errorf("tell whoever publishes that module", "%s cannot be unpacked: %v", pkg.Name, err)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(packages) > 0 { // init would take a new package for the one that the old manifest names
		if err := folder.Delete(filename.Manifest); err != nil {
			return nil, err
		}
	}
	written = map[string]bool{}
	for i, p := range packages {
		if err := folder.Place(temporaries[i], p.Key); err != nil {
			return written, err
		}
		written[p.Key] = true
	}
	return written, folder.Put(filename.Manifest, manifest)
}
