package tfdir

import (
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// ReadTest reads a test file of the root whose folder is f. The result holds only that file's faults, gaps and
// requirements. It reports false if the file or the root is broken, so that the file's runs cannot be followed.
func (f *Folder) ReadTest(tests *tffile.File) (result *Folder, ok bool) {
	// A test file names providers as the root does, and otherwise stands alone.
	result = &Folder{Release: f.Release, Entries: f.Entries, LacksNames: f.LacksNames}
	ok = result.checkFile(tests) && !f.Broken
	if ok {
		result.addTestProviders(tests)
	}
	return result, ok
}

// ReadMocks reads the files in the source folder of a mock_provider. The result holds only their faults and gaps.
func (f *Folder) ReadMocks(refs []tffile.Ref, read func(tffile.Ref) *tffile.File) *Folder {
	result := &Folder{Release: f.Release}
	var declared Table[tffile.Declaration]
	for _, ref := range refs {
		if file := read(ref); result.checkFile(file) {
			declared.declareAll(result, file.Others)
		}
	}
	return result
}

// addTestProviders adds a requirement for each provider block of a test file, in the releases that install those.
func (f *Folder) addTestProviders(tests *tffile.File) {
	for _, p := range tests.Providers {
		switch {
		case f.Release.Has(feature.TestProvidersIgnored):
			if p.Version.Text != "" {
				f.AddFault(p.Version.Pos, "a provider in a test file takes no version", "move it to required_providers")
			}
		case !p.Mock || f.Release.Has(feature.MockProviders):
			f.addRequirement(p.Name, p.Pos, p.Version)
		}
	}
}
