package modules

import (
	"path"
	"strings"
)

// followTests adds what the root's test files need: init installs that too.
func (w *walk) followTests(root *visit) {
	if !w.release.has(testFiles) {
		return
	}
	w.inTests = true
	for _, ref := range readBy(w.release, testsIn(w.list, w.root)) {
		if ref.hidden() && (ref.dir == w.root || !w.release.has(hiddenTestFiles)) {
			continue
		}
		tests := w.file(ref)
		// A test file names providers as the root does, and otherwise stands alone.
		alone := &folder{release: w.release, entries: root.folder.entries, lacksNames: root.folder.lacksNames}
		if alone.check(tests) && !root.folder.broken {
			alone.addTests(tests)
			w.followRuns(root, tests, w.testKey(ref))
		}
		w.adopt(root.module, alone)
		root.module.Providers = append(root.module.Providers, alone.needs...)
	}
}

func (f *folder) addTests(tests *file) {
	if f.release.has(uniqueRunNames) {
		new(table[declaration]).add(f, tests.runs)
	}
	for _, p := range tests.providers {
		switch {
		case f.release.has(testProvidersIgnored):
			if p.version.Text != "" {
				f.fault(p.version.Pos, "a provider in a test file takes no version", "move it to required_providers")
			}
		case !p.mock || f.release.has(mockProviders):
			f.need(p.name, p.pos, p.version)
		}
	}
}

func (w *walk) testKey(ref listedFile) installKey {
	key := rootKey.child("test")
	if ref.dir != w.root {
		key = key.child(path.Base(ref.dir))
	}
	return key.child(strings.TrimSuffix(ref.name, ".tftest.hcl")) // the other suffixes stay in
}

func (w *walk) followRuns(root *visit, tests *file, key installKey) {
	for i := range tests.calls {
		block := &tests.calls[i]
		t := resolve(*block, w.release, constantOnly)
		if kind := t.source.Kind; kind != "" && kind != Local && kind != Registry && !w.release.has(remoteSourcesForTests) {
			t = refuse(InvalidSource, block.source.pos, "a test can run only a local or a registry module", "")
		}
		w.follow(edge{from: root, block: block, target: t, key: key.child(block.name), call: w.record(root.module, block, t)})
	}
}
