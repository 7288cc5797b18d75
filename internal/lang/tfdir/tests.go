package tfdir

import (
	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
)

// ReadTest reads a test file of the root whose folder is f. The result holds that file's own faults, gaps and needs.
// It reports false if the file or the root is broken, so that the file's runs cannot be followed.
func (f *Folder) ReadTest(tests *tffile.File) (alone *Folder, sound bool) {
	// A test file names providers as the root does, and otherwise stands alone.
	alone = &Folder{Release: f.Release, Entries: f.Entries, LacksNames: f.LacksNames}
	sound = alone.checkFile(tests) && !f.Broken
	if sound {
		alone.addTestProviders(tests)
	}
	return alone, sound
}

// ReadMocks reads the files in the source folder of a mock_provider. The result holds only their faults and gaps.
func (f *Folder) ReadMocks(refs []tffile.Ref, read func(tffile.Ref) *tffile.File) *Folder {
	alone := &Folder{Release: f.Release}
	for _, ref := range refs {
		if file := read(ref); alone.checkFile(file) {
			alone.names.declareAll(alone, file.Others)
		}
	}
	return alone
}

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
