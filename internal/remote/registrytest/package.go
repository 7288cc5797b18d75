package registrytest

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Package is a provider's zip. Its bytes depend on these fields alone, and the code under test does not hash it.
type Package struct {
	Provider string // NAMESPACE/TYPE
	Version  string
	Platform platform.Platform
	Build
}

// Build is what can differ between two packages of the same name.
type Build struct {
	Padding int  // more bytes in the program, and so other hashes
	Folders bool // so H1 and PackedH1 differ
	Nested  bool // the program is in a subfolder, where init does not look

	Payload string // ends the program, and has the package compressed, as a real one is
}

// FileName is the zip's name in a release and in a packed mirror.
func (p Package) FileName() string {
	return fmt.Sprintf("terraform-provider-%s_%s_%s.zip", path.Base(p.Provider), p.Version, p.Platform)
}

func (p Package) entries() map[string]string {
	program := fmt.Sprintf("terraform-provider-%s_v%s", path.Base(p.Provider), p.Version)
	script := fmt.Sprintf("#!/bin/sh\n# {%s %s %s}\nexit 1\n", p.Provider, p.Version, p.Platform)
	if p.Nested {
		program = "dist/" + program
	}
	entries := map[string]string{program: script + strings.Repeat("\n", p.Padding) + p.Payload}
	if p.Folders {
		entries["docs/"], entries["docs/index.md"] = "", "# Manual\n"
	}
	return entries
}

// Zip returns the package.
func (p Package) Zip() []byte {
	if p.Payload != "" {
		return zipWith(zip.Deflate, p.entries())
	}
	return Zip(p.entries())
}

// ZH is the hash of the zip.
func (p Package) ZH() lockfile.Hash {
	return lockfile.Hash(fmt.Sprintf("zh:%x", sha256.Sum256(p.Zip())))
}

// H1 is the hash of the unpacked files, which init records.
func (p Package) H1() lockfile.Hash { return hash1(p.Files()) }

// Files returns the content of each unpacked file.
func (p Package) Files() map[string]string {
	files := p.entries()
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasSuffix(name, "/") })
	return files
}

// PackedH1 is the hash of the zip's entries, which a mirror lists.
func (p Package) PackedH1() lockfile.Hash { return hash1(p.entries()) }

func hash1(files map[string]string) lockfile.Hash {
	h1, err := dirhash.Hash1(slices.Collect(maps.Keys(files)), func(name string) (io.ReadCloser, error) {
		return io.NopCloser(strings.NewReader(files[name])), nil
	})
	check(err)
	return lockfile.Hash(h1)
}

// Zip packs files as executables. It does not check their names, so that tests can make hostile archives.
func Zip(files map[string]string) []byte { return zipWith(zip.Store, files) }

func zipWith(method uint16, files map[string]string) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &zip.FileHeader{Name: name, Method: method}
		header.SetMode(0o755)
		file, err := archive.CreateHeader(header)
		check(err)
		_, err = io.WriteString(file, files[name])
		check(err)
	}
	check(archive.Close())
	return packed.Bytes()
}
