package snapshot

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("../../../testdata/snapshot/format-1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, src []byte) {
		s, err := Parse("name.json", src)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "name.json") {
				t.Errorf("the file is not named in %q", err)
			}
			return
		}
		var written bytes.Buffer
		if err = s.WriteJSON(&written); err == nil {
			_, err = Parse("name.json", written.Bytes())
		}
		if err != nil {
			t.Errorf("%v in\n%s", err, &written)
		}
	})
}
