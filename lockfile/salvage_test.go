package lockfile

import "testing"

func TestSalvageLosesNoHashOfAValidFile(t *testing.T) {
	const entry = "provider \"registry.terraform.io/a/b\" {\n  version = \"1.0.0\"\n  hashes = [\"h1:a\"]\n}\n"
	for rest, isLost := range map[string]bool{
		"":                 false,
		"# was \"h1:b\"\n": false,
		"module \"a\" {\n  hashes = [\"h1:b\"]\n}\n": true,
	} {
		entries, fault := Salvage(Name, []byte(entry+rest), Terraform)
		if (fault != nil) != isLost || !isLost && (len(entries) != 1 || len(entries[0].Hashes) != 1) {
			t.Errorf("with %q: got %v, %v", rest, entries, fault)
		}
	}
}
