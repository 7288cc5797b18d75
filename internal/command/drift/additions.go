package drift

import (
	"cmp"
	"slices"

	"github.com/lockaudit/lockaudit/internal/command/snapshot"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// This file compares what machines add to the commit: their own builds of providers, init's arguments, and the files
// that git ignores.

const (
	additions   = "dev_overrides, TF_CLI_ARGS or ignored files"
	notRecorded = "the snapshot is from a release that did not record " + additions
	none        = "none"
)

// recordsAdditions reports whether a root is from a release that records additions. Such a release always has the
// arguments, even if it could not read the CLI config file.
func recordsAdditions(v view) bool { return v.root.InitArgs != nil }

// compareAdditions compares the arguments and the ignored files of a root. A machine that has not recorded them is not
// seen, unless no machine has: such snapshots compare as they always have.
func (c *comparison) compareAdditions(vs views) {
	recorded := vs.where(recordsAdditions)
	if len(recorded) == 0 {
		c.lacksAdditions = true
		return
	}
	for _, v := range vs {
		if !recordsAdditions(v) {
			c.addNotSeen(v.machine, v.root.Path, notRecorded)
		}
	}
	c.compareInitArgs(recorded)
	c.compareIgnoredFiles(recorded)
}

// devOverride returns the setting that replaces a provider by a developer's own build, or none.
func devOverride(v view) string {
	if v.provider == absent || v.root.DevOverrides == nil {
		return ""
	}
	for _, o := range v.root.DevOverrides {
		if o.Address == v.provider.Address {
			return o.Setting
		}
	}
	return none
}

func isOverridden(v view) bool { return cmp.Or(devOverride(v), none) != none }

// compareDevOverrides reports a provider that only some machines take from a developer's own build.
func (c *comparison) compareDevOverrides(subject string, vs views) {
	switch overridden := vs.where(isOverridden); {
	case vs.differ(devOverride):
		c.addDifference(DevOverride, subject, vs, devOverride, explanation{
			cause: "the engine on " + overridden.String() + " runs a local build, whatever the lock selects",
			advice: "on " + overridden.String() + ", take the provider out of that setting " +
				"(dev_overrides is in the CLI config file), and run",
			run: runInit,
			odd: overridden,
		})
	case len(overridden) > 1:
		c.uncompared = append(c.uncompared, "the local builds of "+source.TrimPublicHost(subject))
	}
}

// compareInitArgs reports each argument that init gets on only some machines.
func (c *comparison) compareInitArgs(vs views) {
	var all []string
	for _, v := range vs {
		all = append(all, text.Strings(v.root.InitArgs)...)
	}
	for _, written := range text.Distinct(all) {
		arg := snapshot.InitArg(written)
		isSet := func(v view) string {
			if slices.Contains(v.root.InitArgs, arg) {
				return "set"
			}
			return "not set"
		}
		switch {
		case vs.differ(isSet):
			c.addDifference(InitArguments, written, vs, isSet, explanation{
				cause:  "TF_CLI_ARGS_init or TF_CLI_ARGS gives init other arguments on some machines",
				advice: "set those variables alike on every machine, or unset them, and run init again",
			})
		case len(vs) > 1 && arg.IsWithheld():
			c.uncompared = append(c.uncompared, written)
		}
	}
}

// compareIgnoredFiles reports each ignored file that only some machines have, or that has other outlines on them.
func (c *comparison) compareIgnoredFiles(vs views) {
	var all []string
	for _, v := range vs {
		for _, file := range v.root.IgnoredFiles {
			all = append(all, file.Path)
		}
	}
	for _, path := range text.Distinct(all) {
		outline := func(v view) string {
			i := slices.IndexFunc(v.root.IgnoredFiles, func(f snapshot.IgnoredFile) bool { return f.Path == path })
			if i < 0 {
				return none
			}
			return "present (" + v.root.IgnoredFiles[i].Outline + ")"
		}
		switch having := vs.where(func(v view) bool { return outline(v) != none }); {
		case len(having) < len(vs):
			c.addDifference(IgnoredFile, path, vs, outline, explanation{
				cause:  "a file that git ignores is read on " + having.String() + ", and not on the others",
				advice: "move it away, or give it to every machine; commit it only if it holds no secret",
				odd:    having,
			})
		case vs.differ(outline):
			c.addDifference(IgnoredFile, path, vs, outline, explanation{
				cause:  "a file that git ignores has other blocks, arguments or version constraints on some machines",
				advice: "compare the copies, and give every machine the same one",
			})
		case len(vs) > 1:
			c.uncompared = append(c.uncompared, "the values in "+path)
		}
	}
}

// uncomparedWarnings returns a sentence for what may differ though the snapshots agree on it.
func (c *comparison) uncomparedWarnings() (sentences []string) {
	if len(c.uncompared) > 0 {
		const lead = "a snapshot does not hold these, so they may differ: "
		sentences = append(sentences, lead+text.Some(text.Distinct(c.uncompared), fewNames))
	}
	if c.lacksAdditions && len(c.report.Differences) == 0 { // where drift was found, nobody takes the rest for equal
		sentences = append(sentences, "the snapshots are from a release that did not record "+additions)
	}
	return sentences
}
