package lockfile

import (
	"bytes"
	"reflect"
	"strings"
	"testing"
)

// FuzzParse demands that whatever is read, or salvaged, is written as a lock that reads back the same.
func FuzzParse(f *testing.F) {
	const entry = `provider "registry.terraform.io/hashicorp/null" {
  version = "3.2.1"
  constraints = "~> 3.2"
  hashes = ["h1:a", "zh:$${b}"]
}
`
	other := strings.ReplaceAll(entry, "null", "tls")
	for _, src := range []string{
		entry, "# header\n\n" + entry + "\n" + other, entry + entry, "/*\n" + entry + "*/\n" + other,
		"module \"a\" {\n" + entry + "}\n",
	} {
		f.Add([]byte(src))
	}
	f.Add([]byte("<<<<<<< a\n" + entry + "||||||| b\n=======\n" + entry + ">>>>>>> c\n"))
	f.Fuzz(func(t *testing.T, src []byte) {
		file, faults := Parse(Name, src)
		if whole, wholeFaults := parseWhole(Name, src); !reflect.DeepEqual(file, whole) ||
			len(faults) != len(wholeFaults) {
			t.Errorf("by blocks %+v, and as a whole %+v, %v", file, whole, wholeFaults)
		}
		if len(faults) > 0 {
			entries, _ := Salvage(Name, src, Terraform)
			file = &File{Entries: entries[:min(len(entries), 1)]} // the others may be of the same provider
		}
		written := file.Bytes()
		again, faults := Parse(Name, written)
		again.Writer = file.Writer
		if len(faults) > 0 || !bytes.Equal(again.Bytes(), written) {
			t.Errorf("wrote\n%s\nwhich has the faults %v", written, faults)
		}
	})
}

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"aws", "HashiCorp/aws", "bücher.example:443/a/b", "\xbb0.0/a/b", "\xbb/b", "\u00ad"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		if address, err := ParseAddress(source, OpenTofu); err == nil {
			if again, err := ParseAddress(address.String(), Terraform); again != address {
				t.Errorf("%q is %s, which reads as %s, %v", source, address, again, err)
			}
		}
	})
}
