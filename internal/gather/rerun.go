package gather

import (
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/config"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// rerunFor returns the flags that a remedy repeats for some resolved roots. An --env keeps its value only where
// Terragrunt reads that variable, and the value is no credential.
func (ss *Setups) rerunFor(roots []*facts.Root) facts.Rerun {
	flags := ss.run.Flags
	if len(flags.Env) == 0 {
		return ss.run.opts.rerun(flags, nil)
	}
	shown := map[string]bool{"TG_SOURCE_MAP": true, "TG_SOURCE": true} // Terragrunt reads these unasked
	var sources []string
	for _, r := range roots {
		if r.Kind != facts.TerragruntUnit {
			continue
		}
		u := ss.finder.Unit(r.Dir)
		for _, name := range u.Variables {
			shown[name] = true
		}
		if u.Source != nil {
			sources = append(sources, u.Source.Given)
		}
		for _, call := range r.Calls {
			sources = append(sources, call.Source.Actual().Written())
		}
	}
	for name, value := range flags.Env {
		if isCredential(value.Text, sources) {
			shown[name] = false
		}
	}
	return ss.run.opts.rerun(flags, shown)
}

// isCredential reports whether a value holds a credential, or is in a part of some source that a report would mask.
func isCredential(value string, sources []string) bool {
	masksValue := func(written string) bool {
		return strings.Count(source.Redact(written), value) < strings.Count(written, value)
	}
	return value != "" && (slices.ContainsFunc(sources, masksValue) || source.ContainsCredentials(value))
}

// rerun returns the flags with which another command sees the roots as this run does.
// It gives an --env its value only if shown has the name. Without one, that flag passes on the value of the shell.
func (o Options) rerun(flags config.Settings, shown map[string]bool) facts.Rerun {
	var words []string
	if o.ConfigFile != "" {
		words = append(words, "--config", o.ConfigFile)
	}
	if flags.Engine != "" {
		words = append(words, "--engine", string(flags.Engine))
	}
	if o.EngineVersion != "" {
		words = append(words, "--engine-version", flags.EngineVersion.String())
	}
	if flags.Platforms != nil {
		words = append(words, "--platform", strings.Join(text.Strings(flags.Platforms), ","))
	}
	if flags.Lockfile != "" {
		words = append(words, "--lockfile", string(flags.Lockfile))
	}
	for _, word := range o.Env {
		if name, _, _ := strings.Cut(word, "="); !shown[name] {
			word = name
		}
		words = append(words, "--env", word)
	}
	for _, name := range o.VarFiles {
		words = append(words, "--var-file", name)
	}
	return facts.Rerun{Flags: words, Paths: o.Given(), AsRoots: len(o.Roots) > 0}
}
