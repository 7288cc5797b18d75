package workspace

import "testing"

func TestNamesKeepTheirVolume(t *testing.T) {
	const dir = "C:/repo"
	disk := DiskOf(`c:\repo`)
	for _, test := range []struct{ given, name, path, shown string }{
		{`envs\dev`, "C:/repo/envs/dev", `C:\repo\envs\dev`, "envs/dev"},
		{`c:\repo\a`, "C:/repo/a", `C:\repo\a`, "a"},
		{`\data`, "C:/data", `C:\data`, "../data"},
		{`c:\`, "C:", `C:\`, ".."},
		{`d:\data`, "D:/data", `D:\data`, "D:/data"},
		{"/D:/data", "D:/data", `D:\data`, "D:/data"}, // as in a file URL
		{`\\host\share\data`, "||host|share/data", `\\host\share\data`, "//host/share/data"},
	} {
		name := Join(dir, test.given)
		shown := Rel(dir, name)
		if name != test.name || disk.Path(name) != test.path || shown != test.shown || Join(dir, shown) != name {
			t.Errorf("%+v: got %s, %s and %s", test, name, disk.Path(name), shown)
		}
	}
}

func TestNoOtherShareIsRead(t *testing.T) {
	disk := DiskOf(`\\host\share\repo`)
	for given, want := range map[string]bool{
		"a": true, `D:\a`: true, `\\HOST\share\a`: true,
		`\\other\share\a`: false, "//host/other/a": false, "../../||other|share/a": false, `\\.\pipe\a`: false,
	} {
		if got := disk.reaches(Join("||host|share/repo", given)); got != want {
			t.Errorf("%s: got %t", given, got)
		}
	}
}
