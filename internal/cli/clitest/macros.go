package clitest

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
	"github.com/lockaudit/lockaudit/lockfile"
)

// Backend is three lines that make a folder a root.
const Backend = "terraform {\n  backend \"s3\" {}\n}\n"

var macro = regexp.MustCompile(`(?m)^@(need|lock|call|backend) (.*)$`)

// Expand replaces the macros that testdata/cases/README.md lists.
func Expand(t testing.TB, text string, engine lockfile.Engine) string {
	text = strings.NewReplacer("@host", engine.Host(), "@other", engine.Other().Host()).Replace(text)
	return macro.ReplaceAllStringFunc(text, func(line string) string {
		name, arguments, _ := strings.Cut(line, " ")
		switch name {
		case "@need":
			return Need(arguments)
		case "@call":
			label, source, _ := strings.Cut(arguments, " ")
			return fmt.Sprintf("module %q {\n  source = %s\n}", label, strings.ReplaceAll(source, "; ", "\n  "))
		case "@backend":
			return fmt.Sprintf("terraform {\n  backend %q {}\n}", arguments)
		}
		return lockBlock(t, strings.Fields(arguments), engine)
	})
}

// Need returns the required_providers block for entries such as "hashicorp/null ~> 3.2; hashicorp/tls".
func Need(entries string) string {
	lines := strings.Split(entries, "; ")
	for i, entry := range lines {
		source, version, constrained := strings.Cut(entry, " ")
		switch {
		case strings.HasPrefix(version, "= {") || strings.HasPrefix(version, ":="):
			lines[i] = strings.Replace(entry, ":=", "=", 1)
		case constrained:
			lines[i] = fmt.Sprintf("%s = { source = %q, version = %q }", path.Base(source), source, version)
		default:
			lines[i] = fmt.Sprintf("%s = { source = %q }", path.Base(source), source)
		}
	}
	return "terraform {\n  required_providers {\n    " + strings.Join(lines, "\n    ") + "\n  }\n}"
}

// lockBlock returns the lock entry for the words of a @lock macro: a provider, a version and any hashes.
func lockBlock(t testing.TB, words []string, engine lockfile.Engine) string {
	if len(words) < 2 {
		t.Fatalf("@lock %v has no version", words)
	}
	provider, version, hashWords := words[0], words[1], words[2:]
	address := engine.Host() + "/" + provider
	if parts := strings.Split(provider, "/"); len(parts) == 3 {
		address, provider = provider, path.Join(parts[1:]...)
	}
	if len(hashWords) == 0 {
		hashWords = []string{"h1", "signed"}
	}
	return lockEntry(address, version, Hashes(t, provider, version, hashWords))
}

func lockEntry(address, version string, hashes []lockfile.Hash) string {
	var list []byte
	for _, h := range hashes {
		list = fmt.Appendf(list, "    %q,\n", h)
	}
	return fmt.Sprintf("provider %q {\n  version = %q\n  hashes = [\n%s  ]\n}", address, version, list)
}

// Hashes returns the hashes of a release that the last words of a @lock macro stand for.
func Hashes(t testing.TB, provider, version string, words []string) (hashes []lockfile.Hash) {
	release := registrytest.Release{Provider: provider, Version: version}
	for _, word := range words {
		scheme, on, _ := strings.Cut(word, "@")
		p := release.Package(cmp.Or(platform.Platform(on), platform.Host))
		switch padding, setsPadding := strings.CutPrefix(word, "padding="); {
		case setsPadding:
			size, err := strconv.Atoi(padding)
			Must(t, err)
			release.Padding = size
		case strings.Contains(word, ":"):
			hashes = append(hashes, lockfile.Hash(word))
		case scheme == "h1":
			hashes = append(hashes, p.H1())
		case scheme == "zh":
			hashes = append(hashes, p.ZH())
		case word == "signed":
			hashes = append(hashes, release.Signed()...)
		case word == "manifest":
			hashes = append(hashes, registrytest.Release{Platforms: []platform.Platform{}}.Signed()...)
		default:
			t.Fatalf("%q stands for no hash", word)
		}
	}
	return hashes
}
