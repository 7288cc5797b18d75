package enginetest

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/lockaudit/lockaudit/internal/cli/clitest"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// The tests named TestRealServer... start a real server on the loopback address. scripts/test-servers installs those.

// serverProgram returns the path of a server's program, or skips the test.
func serverProgram(t *testing.T, name string) string {
	program, err := exec.LookPath(name)
	switch {
	case err != nil && os.Getenv("LOCKAUDIT_REQUIRE_SERVERS") != "":
		t.Fatal(err)
	case err != nil:
		t.Skipf("%s is not installed", name)
	}
	return program
}

// realServer is a server's folder and address. The folder has public.crt and private.key, which a site trusts.
type realServer struct {
	*clitest.Site
	dir, address string
}

func newRealServer(s *clitest.Site) realServer {
	listener, err := new(net.ListenConfig).Listen(s.Context(), "tcp", "127.0.0.1:0")
	clitest.Must(s, err)
	clitest.Must(s, listener.Close())
	dir, err := os.MkdirTemp("", "server") // a test's own may have a # in its name, which Gitea takes for a comment
	clitest.Must(s, err)
	s.Cleanup(func() { clitest.Must(s, os.RemoveAll(dir)) })
	server := realServer{s, dir, listener.Addr().String()}
	certificate, key := registrytest.Certificate()
	server.write("public.crt", string(certificate))
	server.write("private.key", string(key))
	return server
}

// write puts a file into the server's folder, and returns its path.
func (s realServer) write(name, content string) string {
	clitest.WriteFile(s, filepath.Join(s.dir, name), content)
	return filepath.Join(s.dir, name)
}

// start runs the server until the test ends, and waits until it listens. It has the site's environment, whose proxy
// fails the test for a request to any real host.
func (s realServer) start(program string, args ...string) {
	ctx, stop := context.WithCancel(context.Background())
	var output bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = s.dir, s.Engine.Env, &output, &output, time.Second
	clitest.Must(s, cmd.Start())
	s.Cleanup(func() {
		stop()
		_ = cmd.Wait() // it was killed
		if s.Failed() {
			s.Logf("%s said:\n%s", program, output.Bytes()[max(0, output.Len()-2000):])
		}
	})
	s.await("a connection", func() error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", s.address)
		if err != nil {
			return err
		}
		return connection.Close()
	})
}

// await repeats a step until the server is ready for it.
func (s realServer) await(what string, step func() error) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		err := step()
		if err == nil {
			return
		}
		if time.Now().After(deadline) {
			s.Fatal(fmt.Errorf("the server does not take %s: %w", what, err))
		}
	}
}
