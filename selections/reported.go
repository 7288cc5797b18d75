// Package selections finds out which versions a machine has chosen:
// what the engine reports, what init has installed, and what version files ask for.
package selections

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/apparentlymart/go-versions/versions"
	"github.com/hashicorp/terraform-exec/tfexec"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/plumbing/process"
	"github.com/lockaudit/lockaudit/lockfile"
)

// An engine answers in well under a second. The rest is for a cold disk and a virus scanner.
const askTimeout = 20 * time.Second

// Reported is an engine's answer to "version -json".
type Reported struct {
	Version versions.Version

	// Providers is provider_selections. It is the lock file read back, and proves nothing about what is installed.
	Providers map[lockfile.Address]versions.Version
}

// Ask runs program in dir, a path of the operating system. It neither writes nor downloads anything.
// If the program takes too long, the error is a [context.DeadlineExceeded].
func Ask(ctx context.Context, program, dir string) (*Reported, error) {
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	type answer struct {
		reported *Reported
		err      error
	}
	answered := make(chan answer, 1)
	go func() {
		var a answer
		if caught := parallel.Catch(func() { a.reported, a.err = ask(ctx, program, dir) }); caught != nil {
			a.err = caught
		}
		answered <- a
	}()
	// terraform-exec waits for the output to close, which a shim's child can put off long after the shim is stopped.
	select {
	case a := <-answered:
		if ctx.Err() == nil {
			return a.reported, a.err
		}
	case <-ctx.Done():
	}
	return nil, timeoutError{ctx.Err()}
}

// timeoutError is the error for a program whose context ended before it answered.
type timeoutError struct{ cause error }

func (timeoutError) Error() string   { return "it did not answer in time" }
func (e timeoutError) Unwrap() error { return e.cause }

// ask is [Ask] without the time limit.
func ask(ctx context.Context, program, dir string) (*Reported, error) {
	engine, err := tfexec.NewTerraform(dir, program)
	if err != nil {
		return nil, err
	}
	if err := engine.SetEnv(quietEnvironment()); err != nil {
		return nil, err
	}
	version, selections, err := engine.Version(ctx, true)
	if err != nil {
		return nil, errors.New(firstLines(err.Error()))
	}
	reported := &Reported{constraint.Convert(version), map[lockfile.Address]versions.Version{}}
	for source, selected := range selections {
		provider, err := lockfile.ParseAddress(source, lockfile.Terraform)
		if err != nil {
			return nil, fmt.Errorf("it reported the provider %q: %w", source, err)
		}
		reported.Providers[provider] = constraint.Convert(selected)
	}
	return reported, nil
}

// quietEnvironment returns this process's environment, changed so that the engine writes and downloads nothing.
func quietEnvironment() map[string]string {
	env := process.Variables(append(os.Environ(), process.NoUpdates...))
	delete(env, "TF_PLUGIN_CACHE_DIR")
	env["TF_CLI_CONFIG_FILE"] = os.DevNull // a plugin cache named there would be created, or complained of on stdout
	env["GOGC"] = "1000"                   // an engine spends a fifth of its start-up on collecting a few megabytes
	env["GOMAXPROCS"] = "1"                // and its idle threads would spin on the core that the audit is using
	return tfexec.CleanEnv(env)
}

// firstLines keeps the exit status and the start of what the program said, on one line.
func firstLines(message string) string {
	lines := strings.FieldsFunc(message, func(r rune) bool { return r == '\n' || r == '\r' })
	return strings.Join(lines[:min(len(lines), 2)], ": ")
}
