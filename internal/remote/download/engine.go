package download

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/hashicorp/terraform-exec/tfexec"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
	"github.com/lockaudit/lockaudit/internal/plumbing/safewrite"
	"github.com/lockaudit/lockaudit/internal/remote/cliconfig"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/workspace/filename"
	"github.com/lockaudit/lockaudit/lockfile"
)

// This file has the user's own engine download the sources that need a cloud's SDK, an OCI login or Mercurial.

type engineKey struct {
	engine lockfile.Engine
	source source.Source
}

// engineSchemes leave out this machine's files: Mercurial runs the hooks of a repository that it clones from a folder.
var engineSchemes = []string{"https", "http", "ssh", "s3", "gcs", "oci"}

// engineMayFetch reports whether the engine can be given a source, and would get what the caller gets.
func (c Caller) engineMayFetch(s source.Source, u *url.URL) bool {
	// The policy has seen only the source, so a file of checksums has to lie beside it.
	folder := s.Address[:strings.LastIndex(s.Address, "/")+1]
	sums, inFile := s.ChecksumFile()
	switch name, isBeside := strings.CutPrefix(sums, folder); {
	case u.Host == "" || !isSafeAddress(u, engineSchemes):
		return false
	case inFile && (!isBeside || u.Path == "" || strings.Contains(name, "/")):
		return false
	case !c.Terragrunt:
		return true
	case s.Kind == source.S3: // Terragrunt goes to Amazon whatever the host, unless the keys are in the source
		return strings.Contains(u.Host, ".amazonaws.com") || s.Parameter("aws_access_key_id") != ""
	}
	return s.Kind != source.OCI // Terragrunt has that only as an experiment
}

// fetchByEngine returns the whole package of a source, which the caller's engine downloads once in a run.
func (f *Fetcher) fetchByEngine(ctx context.Context, by Caller, s source.Source, what string) (Module, error) {
	u, err := url.Parse(s.Address)
	if err != nil || !by.engineMayFetch(s, u) {
		return Module{}, ErrUnsupported
	}
	program, err := exec.LookPath(string(by.Engine))
	if err != nil {
		const hint = "put %s on PATH, and give this run the credentials that init has"
		why := diag.Unanswered.Errorf(fmt.Sprintf(hint, by.Engine), "no %s is on PATH to download it", by.Engine)
		return Module{}, SetUpError{why, true}
	}
	s = s.Normal()
	s.Subdir = ""
	return f.byEngine.Get(engineKey{by.Engine, s}, func() (Module, error) {
		key := ""
		if s.HasDigest() {
			key = s.Identity()
		}
		if m, cached := f.store.load(key); cached {
			return m, nil
		}
		defer f.git.slots.Take()()
		dir, remove, err := safewrite.Scratch()
		if err != nil {
			return Module{}, web.TempFileError(err)
		}
		defer remove()
		ctx, cancel := context.WithTimeout(ctx, 30*f.session.Web.Timeout)
		defer cancel()
		if err := (engineRun{by, program, dir, u.Host, what}).get(ctx, s); err != nil {
			return Module{}, err
		}
		return f.store.collect(key, func(c *content) error {
			switch err := c.addCheckout(os.DirFS(filepath.Join(dir, filename.DataDir, "modules", callName))); {
			case errors.Is(err, fs.ErrNotExist): // no object of a bucket has that prefix
				return errNoObject
			case errors.Is(err, syscall.ENOTDIR):
				return diag.Unavailable.Errorf("add ?archive=zip or the like to the source",
					"it is a single object, and init takes it for no archive")
			case err != nil:
				return diag.Unanswered.Errorf("call a smaller package", "%s cannot be read: %v", what, err)
			}
			return nil
		})
	})
}

// engineRun is one run of the engine's get, in a scratch folder.
type engineRun struct {
	Caller
	program, dir string
	host         string // of the source
	what         string // the module as the user knows it
}

const callName = "package"

// get has the engine download a package, and read nothing of it. Left to itself, get would go on to the module's own
// calls, which the policy has not seen, and to its expressions. So the call names a subfolder that cannot exist: the
// engine downloads the whole package, and then stops for the lack of that folder.
func (r engineRun) get(ctx context.Context, s source.Source) error {
	s.Subdir = "lockaudit-" + rand.Text()
	// A final slash would be taken for a part of the // that follows. In a bucket, it tells a/ from ab/.
	if address, isFolder := strings.CutSuffix(s.Address, "/"); isFolder && s.Kind == source.Mercurial {
		s.Address = address
	} else if isFolder {
		s.Address = address + "%2F"
	}
	if err := r.writeFiles(s); err != nil {
		return web.TempFileError(err)
	}
	engine, err := tfexec.NewTerraform(r.dir, r.program)
	if err == nil {
		err = engine.SetEnv(tfexec.CleanEnv(process.Variables(r.environment())))
	}
	if err != nil {
		return err
	}
	said := strings.Join(strings.Fields(fmt.Sprint(engine.Get(ctx))), " ")
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return diag.Unanswered.Errorf(web.HintAllowTime, "%s get timed out for %s", r.Engine, r.what)
	case strings.Contains(said, fmt.Sprintf("subdir %q not found", s.Subdir)):
		return nil
	}
	return r.diagnose(strings.ReplaceAll(said, s.Address, ""))
}

// mercurialSettings keep Mercurial from prompting, and from following a subrepository, which may name a folder of this
// machine. The user's own settings come after them.
const mercurialSettings = "[subrepos]\nallowed = false\n[ui]\nssh = ssh -o BatchMode=yes\n"

// writeFiles writes a root with one call, and the files that a version manager's shim and Mercurial read.
func (r engineRun) writeFiles(s source.Source) error {
	root := hclwrite.NewEmptyFile() // it escapes ${, which the engine would evaluate
	root.Body().AppendNewBlock("module", []string{callName}).Body().
		SetAttributeValue("source", cty.StringVal(s.Spelling()))
	files := map[string]string{"main.tf": string(root.Bytes()), "hgrc": mercurialSettings}
	if r.Installed != (constraint.Version{}) { // a shim reads only the files that are meant for its engine
		version := r.Installed.String() + "\n"
		files[filename.TerraformVersion], files[filename.TofuVersion] = version, version
		files[filename.ToolVersions] = strings.ToLower(r.Engine.Title()) + " " + version
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(r.dir, name), []byte(content), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// environment returns the engine's variables. Setting HGRCPATH hides Mercurial's usual files, so it names them again.
func (r engineRun) environment() []string {
	settings, isSet := os.LookupEnv("HGRCPATH")
	files := []string{filepath.Join(r.dir, "hgrc"), settings}
	if !isSet {
		files = append(files, "/etc/mercurial/hgrc", "/etc/mercurial/hgrc.d", "~/mercurial.ini", "~/.hgrc",
			"~/.config/hg/hgrc", "$XDG_CONFIG_HOME/hg/hgrc")
	}
	files = slices.DeleteFunc(files, func(name string) bool { return name == "" })
	return append(cliconfig.ScratchEnvironment(r.dir), "HGRCPATH="+strings.Join(files, string(os.PathListSeparator)))
}
