package cli_test

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

// The script commands for the registry.

// publish [-platforms=A,B] [-padding=N] [-lists-hashes] PROVIDER VERSION... adds or replaces releases of a provider.
func publish(s *script, args []string) {
	var release registrytest.Release
	args = s.parseFlags(args, func(f *flag.FlagSet) {
		f.IntVar(&release.Padding, "padding", 0, "")
		f.BoolVar(&release.ListsHashes, "lists-hashes", false, "")
		f.Func("platforms", "", func(list string) error {
			release.Platforms = platformsOf(strings.Split(list, ","))
			return nil
		})
	})
	release.Provider = args[0]
	for _, release.Version = range args[1:] {
		s.site.Registry.PublishRelease(release)
	}
}

// module [-with=SET] MODULE VERSION LINE... adds or replaces a release of a module. The lines are its main.tf, and the
// archive's files below @SET/ are its others.
func module(s *script, args []string) {
	var set string
	args = s.parseFlags(args, func(f *flag.FlagSet) { f.StringVar(&set, "with", "", "") })
	files := map[string]string{"main.tf": s.lines(args[2:])}
	for _, file := range s.sets[set] {
		files[file.Name] = s.site.Expand(string(file.Data))
	}
	s.site.Registry.PublishModule(args[0], args[1], files)
}

// age NAME VERSION DURATION says how long ago a release of a provider or a module was published.
func age(s *script, args []string) {
	ago, err := time.ParseDuration(args[2])
	s.Check(err)
	s.site.Registry.SetDate(args[0], args[1], time.Now().Add(-ago))
}

// mirror has all providers installed from the network mirror.
func mirror(s *script, _ []string) { s.site.Registry.UseMirror() }

// configure LINE... puts settings into the user's CLI config file, after the host blocks that lead to the registry.
func configure(s *script, args []string) { s.site.Registry.Configure(s.lines(args)) }

// serve PATH LINE... publishes a file. For a path that ends in .tar.gz, it is an archive with that file as main.tf.
func serve(s *script, args []string) {
	content := []byte(s.lines(args[1:]))
	if strings.HasSuffix(args[0], ".tar.gz") {
		content = registrytest.TarGz(map[string]string{"main.tf": string(content)})
	}
	s.site.Registry.Serve(args[0], content)
}

// ocimirror PROVIDER VERSION pushes a release to the OCI registry, and has OpenTofu install all providers from there.
func ociMirror(s *script, args []string) {
	s.site.Registry.PushRelease(registrytest.Release{Provider: args[0], Version: args[1]})
	s.site.Registry.Configure(registrytest.OCIMirror(s.site.Registry.SecureHost(), ""))
}

// inject [-times=N] PATHS FAULT makes the registry misbehave on the paths that match a regular expression.
func inject(s *script, args []string) {
	var times int64
	args = s.parseFlags(args, func(f *flag.FlagSet) { f.Int64Var(&times, "times", 0, "") })
	fault := s.parseFault(args[1:])
	if times > 0 {
		fault = fault.Times(times)
	}
	s.mends = append(s.mends, s.site.Registry.Inject(args[0], fault))
}

// parseFault reads "hang", "hang-up", "cut", "token TOKEN", or "STATUS [BODY [HEADER VALUE]...]".
func (s *script) parseFault(words []string) registrytest.Fault {
	switch words[0] {
	case "hang":
		return registrytest.Hang
	case "hang-up":
		return registrytest.HangUp
	case "cut":
		return registrytest.Cut
	case "token":
		return registrytest.RequireToken(words[1])
	}
	code, err := strconv.Atoi(words[0])
	s.Check(err)
	if len(words) == 1 {
		return registrytest.Reply(code, "")
	}
	return registrytest.Reply(code, s.text(words[1]), words[2:]...)
}

// mend takes away every injected fault.
func mend(s *script, _ []string) {
	for _, undo := range s.mends {
		undo()
	}
	s.mends = nil
}

// requests [-count=N] [-whole] PATHS demands requests for paths that match a regular expression: some, exactly N, or
// with "!" none. -whole leaves out those for a range of bytes.
func requests(s *script, args []string) {
	var count int
	var whole bool
	args = s.parseFlags(args, func(f *flag.FlagSet) {
		f.IntVar(&count, "count", 0, "")
		f.BoolVar(&whole, "whole", false, "")
	})
	got := slices.DeleteFunc(s.site.Registry.Requests(args[0]), func(r registrytest.Request) bool {
		return whole && r.Range != ""
	})
	if (len(got) == 0) != s.negated || count > 0 && len(got) != count {
		s.Fatalf("%d requests: %v", len(got), got)
	}
}

// forget empties the list of requests.
func forget(s *script, _ []string) { s.site.Registry.ForgetRequests() }
