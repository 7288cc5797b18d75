package registry

import (
	"archive/zip"
	"errors"
	"io/fs"
	"strings"

	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/lockfile"
)

// checkInstallable fails for a zip that init would refuse: one with an entry that leads out of it, or with no program.
func checkInstallable(archive *zip.Reader, p Package) error {
	hasProgram := false
	for _, f := range archive.File {
		name, err := unpack.Name(f.Name)
		if err != nil {
			return untrustedError("the package of %s cannot be unpacked: %v", p, err)
		}
		hasProgram = hasProgram || !f.Mode().IsDir() && isProgram(name, p.Provider)
	}
	if !hasProgram {
		return noProgramError(p)
	}
	return nil
}

func noProgramError(p Package) error {
	return untrustedError("the package of %s has no file %s at its top", p, programName(p.Provider))
}

// isProgram reports whether init takes a file of a package for the provider's program.
func isProgram(name string, provider lockfile.Address) bool {
	rest, found := strings.CutPrefix(name, programName(provider))
	return found && !strings.Contains(rest, "/") && (rest == "" || rest[0] == '_' || rest[0] == '.')
}

func programName(p lockfile.Address) string { return "terraform-provider-" + p.Type }

// findProgram returns the file that init would run in an unpacked package.
func findProgram(files fs.FS, provider lockfile.Address) (string, fs.FileInfo, error) {
	entries, err := fs.ReadDir(files, ".")
	for _, entry := range entries {
		if !entry.IsDir() && isProgram(entry.Name(), provider) {
			info, err := fs.Stat(files, entry.Name())
			return entry.Name(), info, err
		}
	}
	return "", nil, errors.Join(err, errors.New("it has no file "+programName(provider)))
}
