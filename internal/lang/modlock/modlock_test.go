package modlock

import (
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/langtest"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/lang/tfdir"
	"github.com/lockaudit/lockaudit/internal/lang/tffile"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

type files = langtest.Files

var terraform = langtest.Release(lockfile.Terraform, "1.15.5")

func keyOf(t *testing.T, engine lockfile.Engine, written, version string) Key {
	t.Helper()
	s, err := source.Parse(written, engine)
	if err != nil {
		t.Fatal(err)
	}
	return KeyOf(engine, source.Intern(s), version, false)
}

func recordOf(key Key, hash string, folders ...*Folder) *Record {
	r := NewRecord(key)
	r.Hash, r.Folders = hash, folders
	return r
}

const module = `terraform {
	required_version = ">= 1.5"
	required_providers {
		cloud = { source = "acme/aws", version = "~> 5.0", configuration_aliases = [cloud.eu] }
	}
}
resource "random_id" "a" {}
module "b" { source = "git::https://ci:hush@example.com/b.git" }
module "c" { source = var.c }`

const written = lockHeader + `format_version = 1

module "registry.terraform.io/acme/net/aws" "~> 1.0" {
  engine = "terraform"
  hash   = "m1:a"
  folder "." {
    expects_providers = ["cloud.eu"]
    provider_names = {
      cloud = "acme/aws"
    }
    required_version {
      version = ">= 1.5"
      at      = "main.tf:2"
    }
    provider "acme/aws" {
      version = "~> 5.0"
      at      = "main.tf:4"
    }
    provider "hashicorp/random" {
      implied = true
      at      = "main.tf:7"
    }
    call "b" {
      source = "./b"
      at     = "main.tf:8"
    }
    call "c" {
      at = "main.tf:9"
    }
  }
}
`

func TestAnOutlineIsWrittenAndReadBack(t *testing.T) {
	key := keyOf(t, lockfile.Terraform, "acme/net/aws", "~>  1.0")
	outline := Outline(tfdir.Load(files{"main.tf": module}.Reader(), "m", terraform), "m", "m")
	outline.AddCall("m", "module.b", diag.Span{Filename: "m/main.tf", Line: 8}, "./b", "")
	outline.AddCall("m", "module.c", diag.Span{Filename: "m/main.tf", Line: 9}, "", "")
	var lock Lock
	lock.Add(recordOf(key, "m1:a", outline))
	if got := string(lock.Bytes()); got != written {
		t.Errorf("got\n%s", got)
	}

	parsed, err := Parse("lock", []byte(strings.ReplaceAll(written, "\n", "\r\n")))
	if err != nil || string(parsed.Bytes()) != written {
		t.Fatalf("it does not read back: %v", err)
	}
	f := parsed.Find(key).Folder(".").Expand("x", terraform)
	r := f.Requirements
	if len(r) != 2 || r[0].Version.Pos.String() != "x/main.tf:4:1" || r[1].Origin != tfdir.Implied {
		t.Errorf("the requirements are %+v", r)
	}
	if provider := f.ProviderOf("cloud.eu"); provider.Namespace != "acme" || f.RequiredVersion[0].Text != ">= 1.5" {
		t.Errorf("cloud is %s, and the engine %v", provider, f.RequiredVersion)
	}
	if b, c := f.Targets["module.b"], f.Targets["module.c"]; b.Source.String() != "./b" || c.Gap == nil {
		t.Errorf("the calls lead to %+v and %+v", b, c)
	}
}

func TestAFileOfAUnitsSourceIsRecordedWithoutCredentials(t *testing.T) {
	reader := files{"main.tf": module}.Reader()
	ref := reader.List("m", filename.Config)[0]
	file := OutlineFile(reader.Read(ref), ref, "m", tfdir.Load(reader, "m", terraform))
	want := []lockCall{
		{Name: "module.b", Source: "git::https://example.com/b.git", At: "main.tf:8"},
		{Name: "module.c", Source: computedMarker, At: "main.tf:9"},
	}
	if !slices.Equal(file.Calls, want) {
		t.Errorf("the calls are %+v", file.Calls)
	}
	f := &tfdir.Folder{Release: terraform}
	f.Merge([]tffile.Ref{ref}, func(tffile.Ref) *tffile.File { return file.Expand("x") })
	if r := f.Requirements; len(r) != 2 || r[0].Version.Text != "~> 5.0" || r[1].Provider.Type != "random" {
		t.Errorf("the requirements are %+v", r)
	}
	if len(f.Faults) > 0 || f.Targets["module.b"] == nil || f.Targets["module.c"] != nil {
		t.Errorf("the faults are %v, and the targets %v", f.Faults, f.Targets)
	}
}

func TestParseRefusesDamage(t *testing.T) {
	edited := func(old, replacement string) string { return strings.Replace(written, old, replacement, 1) }
	_, record, _ := strings.Cut(written, "format_version = 1\n")
	for _, c := range []struct{ src, want string }{
		{written + record, ""},
		{"", "lock:1: the module lock is damaged: it has no format_version. Restore it"},
		{"format_version = 2", "lock has format_version 2, and this release of lockaudit reads only 1"},
		{"\n<<<<<<< HEAD\n" + written, "lock:2: the file holds an unresolved merge conflict. Take one branch's"},
		{edited("m1:a", "m1:b") + record, "this call has two records"},
		{edited(`folder "."`, `folder "a"`), "lock:6: the module lock is damaged: the record lacks the module's own"},
		{edited(`folder "." {`, "folder \"..\" {}\nfolder \".\" {"), "a folder lies outside its module"},
		{edited(`"~> 5.0"`, `"five"`), `the constraint "five" is invalid`},
	} {
		_, err := Parse("lock", []byte(c.src))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func TestAddKeepsTheFirstContentWithAllItsFolders(t *testing.T) {
	key := keyOf(t, lockfile.Terraform, "acme/net/aws", "")
	for hash, want := range map[string]string{"m1:a": ". a b", "m1:b": ". b"} {
		var lock Lock
		lock.Add(recordOf(key, "m1:a", &Folder{Path: "b"}, &Folder{Path: "."}))
		lock.Add(recordOf(key, hash, &Folder{Path: "."}, &Folder{Path: "a"}))
		var got []string
		for _, f := range lock.Find(key).Folders {
			got = append(got, f.Path)
		}
		if strings.Join(got, " ") != want || lock.Find(key).Hash != "m1:a" {
			t.Errorf("after %s: got %q, want %q", hash, got, want)
		}
	}
}

func TestEachEngineHasItsOwnRecords(t *testing.T) {
	const git = "git::https://example.com/a.git"
	var lock, other Lock
	lock.Add(recordOf(keyOf(t, lockfile.OpenTofu, git, ""), "m1:a"))
	if !lock.IsForOtherEngine(lockfile.Terraform) || lock.Find(keyOf(t, lockfile.Terraform, git, "")) != nil {
		t.Error("OpenTofu's record serves Terraform")
	}
	other.Add(recordOf(keyOf(t, lockfile.OpenTofu, git, ""), "m1:b"))
	other.Add(recordOf(keyOf(t, lockfile.Terraform, git, ""), "m1:b"))
	lock.Fill(&other)
	var got []string
	for call, r := range lock.All() {
		got = append(got, call+" "+r.Hash)
	}
	if want := []string{git + " m1:b", git + " (tofu) m1:a"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
