//go:build linux || darwin

package benchmarks

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// forge is a registry whose modules are the tags of git repositories, as in the public one.
type forge struct {
	*registrytest.Server
	b        *testing.B
	dir, url string
}

// startForge serves git from a daemon of its own, so that the server's CPU time counts for neither rival.
func startForge(b *testing.B) forge {
	listener, err := new(net.ListenConfig).Listen(b.Context(), "tcp", "127.0.0.1:0")
	clitest.Must(b, err)
	address := listener.Addr().String()
	clitest.Must(b, listener.Close())
	f := forge{registrytest.Start(b), b, b.TempDir(), "git://" + address}

	host, port, _ := net.SplitHostPort(address)
	daemon := process.Command(b.Context(),
		"git", "daemon", "--export-all", "--listen="+host, "--port="+port, "--base-path="+f.dir)
	clitest.Must(b, daemon.Start())
	b.Cleanup(func() { _ = daemon.Wait() }) // the error only says that it was killed
	return f
}

func (f forge) env() []string { return append(f.Env(), "GIT_ALLOW_PROTOCOL=git") }

// transfers returns how often lockaudit has git clone or fetch.
func (f forge) transfers(dir string, args ...string) float64 {
	trace := filepath.Join(f.b.TempDir(), "trace")
	online(f.b, append(f.env(), "GIT_TRACE="+trace), dir, built(f.b), args...)()
	commands, err := os.ReadFile(trace)
	clitest.Must(f.b, err)
	return float64(len(regexp.MustCompile(`built-in: git (clone|fetch) `).FindAll(commands, -1)))
}

// publish makes the repository of the module acme/NAME/cloud, with releases from 1.0.0 on. It is about half the size of
// a popular module's: 80 files with 500 KB, and 15 commits for each release. needs gives a release's constraint.
func (f forge) publish(name string, releases int, needs func(release int) string) {
	random, repository := rand.New(rand.NewPCG(1, 2)), filepath.Join(f.dir, name)
	files := map[string][]string{}
	part := func(file string) string { return modulePart(file, random) }
	for n := range 20 {
		dir := fmt.Sprintf("examples/e%d/", n)
		if n == 0 {
			dir = ""
		}
		for _, file := range []string{"main.tf", "variables.tf", "outputs.tf", "README.md"} {
			for range map[bool]int{true: 60, false: 12}[n == 0] {
				files[dir+file] = append(files[dir+file], part(file))
			}
		}
	}
	var stream bytes.Buffer
	put := func(file, content string) {
		fmt.Fprintf(&stream, "M 644 inline %s\ndata %d\n%s\n", file, len(content), content)
	}
	names := slices.Sorted(maps.Keys(files))
	for n := range releases * 15 {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\ndata 0\n", 1_000_000_000+n)
		for _, file := range names {
			if parts := files[file]; n == 0 || random.IntN(len(names)) < 3 {
				parts[random.IntN(len(parts))] = part(file)
				put(file, strings.Join(parts, "\n"))
			}
		}
		put("versions.tf", clitest.Need("acme/cloud "+needs(n/15)))
		if n%15 == 14 {
			fmt.Fprintf(&stream, "reset refs/tags/v1.%d.0\nfrom refs/heads/main\n", n/15)
		}
	}
	const script = `git init -q --bare -b main "$0" && cd "$0" && git fast-import --quiet && git repack -qadf &&
		git for-each-ref --format='%(refname:lstrip=2) %(objectname)' refs/tags`
	cmd := exec.CommandContext(f.b.Context(), "sh", "-c", script, repository)
	cmd.Stdin = &stream
	tags, err := cmd.Output()
	clitest.Must(f.b, err)
	for line := range strings.Lines(string(tags)) {
		version, commit, _ := strings.Cut(strings.TrimSpace(line[len("v"):]), " ")
		f.PublishModule("acme/"+name+"/cloud", version, nil)
		location := registrytest.Reply(204, "", "X-Terraform-Get", "git::"+f.url+"/"+name+"?ref="+commit)
		f.Inject(regexp.QuoteMeta("/"+name+"/cloud/"+version+"/download"), location)
	}
}

// modulePart returns one block or paragraph of a module's file.
func modulePart(file string, random *rand.Rand) string {
	id := random.Uint64()
	prose := func(words int) (text string) {
		for range words {
			text += strconv.FormatUint(random.Uint64N(2000)*7919, 36) + " "
		}
		return text
	}
	switch path.Base(file) {
	case "main.tf":
		return strings.ReplaceAll(fmt.Sprintf(benchResource, id, id%100), "aws_", "cloud_")
	case "variables.tf":
		const variable = "variable \"v%d\" {\n  description = %q\n  type        = map(string)\n  default     = {}\n}\n"
		return fmt.Sprintf(variable, id, prose(20))
	case "outputs.tf":
		const output = "output \"o%d\" {\n  description = %q\n  value       = try(var.tags, null)\n}\n"
		return fmt.Sprintf(output, id, prose(10))
	}
	return prose(100)
}
