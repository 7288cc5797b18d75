package download

import (
	"archive/tar"
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/plumbing/unpack"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

func readAs(format string, archive []byte) (Module, error) {
	c := new(content)
	err := unpackers[format](c, io.NewSectionReader(bytes.NewReader(archive), 0, int64(len(archive))))
	return c.module(), err
}

// headers makes a tar of entries with no content, whatever size they declare.
func headers(entries ...tar.Header) []byte {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	for _, entry := range entries {
		_ = archive.WriteHeader(&entry) // an entry that is not written makes the test fail
	}
	return packed.Bytes()
}

func TestTheSameFilesHaveOneHashInEveryFormat(t *testing.T) {
	files := map[string]string{"main.tf": "# main\n", "docs/logo.png": "png"}
	zipped, err := readAs("zip", registrytest.Zip(files))
	if err != nil {
		t.Fatal(err)
	}
	files["./main.tf"] = files["main.tf"]
	delete(files, "main.tf")
	tarred, err := readAs("tgz", registrytest.TarGz(files))
	if content, _ := fs.ReadFile(tarred.Files, "main.tf"); err != nil || string(content) != "# main\n" ||
		tarred.Hash != zipped.Hash {
		t.Errorf("%v, %q, %s and %s", err, content, tarred.Hash, zipped.Hash)
	}
	if _, err := fs.ReadFile(tarred.Files, "docs/logo.png"); err == nil {
		t.Error("a picture is kept in memory")
	}
}

func TestHostileArchivesAreRefused(t *testing.T) {
	many := make([]tar.Header, unpack.MaxEntries/100)
	for i := range many {
		many[i].Name = strings.Repeat("a/", 1700) + "x"
	}
	tests := []struct {
		name, format string
		archive      []byte
		want         string
	}{
		{"parent", "zip", registrytest.Zip(map[string]string{"a/../../x.tf": ""}), "leads out"},
		{"parent on Windows", "zip", registrytest.Zip(map[string]string{`..\x.tf`: ""}), "leads out"},
		{"parent in a tar", "tar.gz", registrytest.TarGz(map[string]string{"../x.tf": ""}), "leads out"},
		{"long name", "zip", registrytest.Zip(map[string]string{strings.Repeat("a", 5000): ""}), "leads out"},
		{"huge file", "tar", headers(tar.Header{Name: "x", Size: 1 << 40}), "unpacks to more"},
		{"deep folders", "tar", headers(many...), "more than the limit"},
		{"cut", "tar", headers(tar.Header{Name: "main.tf", Size: 10}), "unexpected EOF"},
		{"empty", "tar", nil, "it is empty"},
		{"only a folder", "tar", headers(tar.Header{Name: "a/", Typeflag: tar.TypeDir}), "it is empty"},
		{"empty zip", "zip", registrytest.Zip(nil), "it is empty"},
		{"3 GiB of dictionary", "tar.xz", tarXZ(39), "dictionary size exceeds"},
		{"another format", "tar.xz", registrytest.Zip(nil), "xz"},
	}
	for _, test := range tests {
		if _, err := readAs(test.format, test.archive); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v", test.name, err)
		}
	}
}

func TestLinksAndAbsoluteNamesStayInside(t *testing.T) {
	m, err := readAs("tar", headers(
		tar.Header{Name: "/abs/main.tf"},
		tar.Header{Name: "link.tf", Typeflag: tar.TypeSymlink, Linkname: "/abs/secret"},
		tar.Header{Name: "hard.tf", Typeflag: tar.TypeLink, Linkname: "../secret"},
	))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"abs/main.tf", "link.tf", "hard.tf"} {
		if info, err := fs.Lstat(m.Files, name); err != nil || !info.Mode().IsRegular() || info.Size() > 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

// tarXZ returns an archive of an empty main.tf, whose header asks for a dictionary of 4 KiB << size/2.
func tarXZ(size byte) []byte {
	archive, _ := base64.StdEncoding.DecodeString(
		"/Td6WFoAAATm1rRGAgAhARwAAAAQz1jM4AX/ADZdADaYSXKFAtLo4UzUOk3Exai1bNHV/uZIaH/mNd6x" +
			"O7XTMwfyKE8uGjV14R26e3x5hixldRVzAAAAAN8Y1OgdSwDPAAFSgAwAAAALciN5scRn+wIAAAAABFla")
	header := archive[12:24]
	header[4] = size
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	return archive
}

func TestXZOfTheStrongestPreset(t *testing.T) {
	m, err := readAs("txz", tarXZ(28))
	if _, missing := fs.Stat(m.Files, "main.tf"); errors.Join(err, missing) != nil {
		t.Error(err, missing)
	}
}

func FuzzArchive(f *testing.F) {
	files := map[string]string{"a/main.tf": "# main\n", "b": ""}
	f.Add(true, registrytest.Zip(files))
	f.Add(false, headers(
		tar.Header{Name: "a/", Typeflag: tar.TypeDir},
		tar.Header{Name: "a/b.tf", Typeflag: tar.TypeSymlink, Linkname: "../c"},
	))
	f.Fuzz(func(t *testing.T, zipped bool, archive []byte) {
		m, err := readAs(map[bool]string{true: "zip", false: "tar"}[zipped], archive)
		if err != nil {
			return
		}
		_ = fs.WalkDir(m.Files, ".", func(name string, _ fs.DirEntry, _ error) error {
			if strings.Contains("/"+name+"/", "/../") || strings.HasPrefix(name, "/") {
				t.Errorf("it holds %q", name)
			}
			return nil
		})
	})
}
