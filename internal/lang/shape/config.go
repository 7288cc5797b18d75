package shape

import (
	"slices"

	"github.com/lockaudit/lockaudit/internal/lang/feature"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
)

// testdata/refusals.txt has the boundaries that were found by running an engine. The others were read in its source.
var (
	tf, tofu      = feature.Terraform, feature.OpenTofu
	listed, every = feature.Listed, feature.Every
)

const never = feature.Never

// since names the first releases 1.N of Terraform and of OpenTofu that have something.
func since(terraform, openTofu int) feature.Since {
	return feature.Since{Terraform: terraform, Tofu: openTofu}
}

// Config is the row of a configuration file.
var Config = &Block{
	blocks: []*Block{
		terraform, language, provider, variable, locals, output, module,
		resource, data, ephemeral, action, checkBlock, moved, removed, importBlock,
		{name: "required_providers", rest: unread, rules: []rule{misplacedRequirements}},
	},
	rules:      []rule{onceInOverride("backend", "cloud", "encryption")},
	neverValid: unknownItem.isArgument,
}

var (
	named        = []label{{"name", identifier}}
	typeAndName  = []label{{"type", identifier}, {"name", identifier}}
	escape       = &Block{name: "_", once: every, rest: anything}
	dependsOn    = argument{name: "depends_on", value: both(dependencies, notOverridden(every))}
	enabled      = argument{name: "enabled", since: since(never, 11)}
	repetition   = []argument{{name: "count"}, {name: "for_each"}}
	resourceArgs = append([]argument{{name: "provider"}, dependsOn}, repetition...)
)

var terraform = &Block{
	name: "terraform",
	args: []argument{
		{name: "required_version"},
		{name: "experiments", value: only(tf.From(3)|tofu.Before(12), noExperiments)},
		{name: "language", value: only(tf.All()|tofu.Before(12), keyword("TF2021"))},
	},
	blocks: []*Block{
		{name: "required_providers", rest: anyArguments},
		{name: "backend", labels: []label{{name: "type"}}, args: []argument{{name: "path"}}, rest: unread},
		{name: "cloud", since: since(1, 0), rest: unread},
		{name: "provider_meta", labels: []label{{name: "provider"}}, rest: anyArguments, otherArgs: constant},
		encryption,
	},
	neverValid: func(s unknownItem) bool {
		_, near := text.Nearest(s.name, []string{"required_version", "required_providers"})
		return near
	},
}

// backends lists the types of backend that Terraform has.
// A few of its releases check the type even with -backend=false.
var backends = struct {
	checkedBy feature.Releases
	pruned    feature.Releases // these have no other types
	types     []string
	added     map[string]feature.Since // the types that not every release has
}{
	checkedBy: tf.From(15) &^ tf.FromPatch(15, 8),
	pruned:    tf.From(3) | tofu.All(),
	types: []string{
		"azurerm", "consul", "cos", "gcs", "http", "inmem", "kubernetes", "local", "oci", "oss", "pg", "remote", "s3",
	},
	added: map[string]feature.Since{"oci": since(12, never)},
}

var encryption = &Block{
	name: "encryption", since: since(never, 7),
	blocks: []*Block{
		{name: "key_provider", labels: []label{{name: "type"}, {name: "name"}}, rest: unread},
		{name: "method", labels: []label{{name: "type"}, {name: "name"}}, rest: unread},
		{name: "state", once: listed, rest: unread},
		{name: "plan", once: listed, rest: unread},
		{name: "remote_state_data_sources", once: listed, rest: unread},
	},
	rules: []rule{distinct(every, typeAndLabels, "key_provider", "method")},
}

var language = &Block{
	name: "language", since: feature.LanguageBlocks,
	args: []argument{
		{name: "edition", value: keyword("tofu2024")},
		{name: "experiments", value: listOf(only(feature.Final, noExperiments))},
	},
	blocks: []*Block{{name: "compatible_with", args: []argument{{name: "opentofu"}}, rest: unread}},
	rules:  []rule{notInOverride(listed), compatibleOnce},
}

var provider = &Block{
	name: "provider", labels: []label{{name: "name"}}, rest: anything,
	args: []argument{
		{name: "alias"}, {name: "version"}, {name: "for_each", since: feature.ProviderForEach},
		{name: "count", value: reserved}, {name: "depends_on", value: reserved}, {name: "source", value: reserved},
	},
	blocks: []*Block{escape},
	rules:  []rule{reserves(listed, "lifecycle", "locals"), forEachNeedsAlias(feature.ProviderForEach)},
}

var variable = &Block{
	name: "variable", labels: named,
	args: []argument{
		{name: "description", value: constantText},
		{name: "type"}, {name: "default"}, // typeAndDefault checks these two together
		{name: "sensitive", value: flag},
		{name: "nullable", since: since(1, 0), value: flag},
		{name: "ephemeral", since: since(10, 11), value: flag},
		{name: "deprecated", since: since(15, 10), value: deprecation},
		{name: "const", since: feature.ConstArgument, value: flag},
	},
	blocks: []*Block{condition("validation", feature.Since{}, notInOverride(listed))},
	rules: []rule{
		reservedNames(every, "source", "version", "providers", "count", "for_each", "depends_on", "lifecycle", "locals",
			"provider", "_"),
		reservedNames(tf.From(15), "ignore_nested_deprecations"),
		typeAndDefault,
		notBothTrue(tf.From(15), "const", "sensitive"), notBothTrue(tf.From(15), "const", "ephemeral"),
		validatesItself, validatesOnlyItself(tf.Before(9) | tofu.Before(9)),
	},
}

var locals = &Block{name: "locals", rest: anyArguments, rules: []rule{keysAreNames}}

var output = &Block{
	name: "output", labels: named,
	args: []argument{
		{name: "value", required: every},
		{name: "description", value: constantText},
		{name: "sensitive", value: flag},
		{name: "ephemeral", since: since(10, 11), value: flag},
		{name: "deprecated", since: since(15, 10), value: deprecation},
		{name: "type", since: since(15, never), value: typeConstraint},
		dependsOn,
	},
	blocks: []*Block{precondition},
}

var module = &Block{
	name: "module", labels: named, rest: anything,
	args: append([]argument{
		{name: "source"}, {name: "version"},
		{name: "providers", value: passedProviders},
		{name: "depends_on", value: both(dependencies, notOverridden(tf.From(5)|tofu.All()))},
		{name: "ignore_nested_deprecations", value: only(tf.From(15), flag)},
	}, repetition...),
	blocks: []*Block{
		escape, {name: "lifecycle", since: enabled.since, once: every, args: []argument{{name: "enabled"}}},
	},
	rules: []rule{countOrForEach, reserves(listed, "locals", "provider"), inputsAreArguments(feature.CheckedInputs)},
}

var resource = &Block{
	name: "resource", labels: typeAndName, args: resourceArgs, rest: unread,
	blocks: []*Block{escape, connection, provisioner, {
		name: "lifecycle", once: every,
		args: []argument{
			{name: "create_before_destroy", value: flag},
			{name: "prevent_destroy", value: only(tf.All()|tofu.Before(12), flag)},
			{name: "ignore_changes", value: ignoredChanges},
			{name: "replace_triggered_by", since: since(2, 0), value: listOf(trigger)},
			{name: "destroy", since: since(16, 12), value: only(tf.All(), flag)},
			enabled,
		},
		blocks: []*Block{precondition, postcondition, actionTrigger},
	}},
	rules: []rule{countOrForEach, reserves(listed, "locals"), conditionsUseSelf(""), destroyConnection},
}

var data = &Block{
	name: "data", labels: typeAndName, args: resourceArgs, rest: unread,
	blocks: []*Block{escape, conditionsOnly},
	rules:  []rule{countOrForEach, reserves(listed, "locals"), conditionsUseSelf("data.")},
}

var ephemeral = &Block{
	name: "ephemeral", since: since(10, 11), labels: typeAndName, args: resourceArgs, rest: unread,
	blocks: []*Block{escape, conditionsOnly},
	rules: []rule{
		countOrForEach, reserves(listed, "locals"), reserves(tofu.All(), "connection", "provisioner"),
		conditionsUseSelf("ephemeral."),
	},
}

var conditionsOnly = &Block{
	name:   "lifecycle",
	since:  since(2, 0),
	once:   every,
	args:   []argument{enabled},
	blocks: []*Block{precondition, postcondition},
}

var (
	precondition  = condition("precondition", since(2, 0), notInOverride(listed))
	postcondition = condition("postcondition", since(2, 0), notInOverride(listed))
	assert        = condition("assert", feature.Since{})
)

// condition returns the row of a block that has a condition and an error_message.
func condition(name string, first feature.Since, rules ...rule) *Block {
	return &Block{
		name: name, since: first,
		args: []argument{
			{name: "condition", required: every, value: refersToSomething}, {name: "error_message", required: listed},
		},
		rules: rules,
	}
}

// The arguments of these two are read only if they are for a resource's destruction.
var (
	connection  = &Block{name: "connection", once: every, rest: anything}
	provisioner = &Block{
		name: "provisioner", labels: []label{{name: "type"}}, rest: anything,
		args: []argument{
			{name: "when", value: quotable(keyword("create", "destroy"))},
			{name: "on_failure", value: quotable(keyword("continue", "fail"))},
		},
		blocks: []*Block{escape, connection},
		rules: []rule{
			reserves(listed, "lifecycle"),
			retiredProvisioners("chef", "habitat", "puppet", "salt-masterless"),
			destroyProvisioner,
		},
	}
)

var action = &Block{
	name: "action", since: feature.Actions, ignoredBy: tf.From(13) & tf.Before(14), labels: typeAndName,
	args:   append([]argument{{name: "provider"}}, repetition...),
	blocks: []*Block{{name: "config", once: listed, rest: unread}},
	rules:  []rule{countOrForEach},
}

var (
	events        = []string{"before_create", "after_create", "before_update", "after_update"}
	actionTrigger = &Block{
		name: "action_trigger", since: action.since, ignoredBy: action.ignoredBy,
		args: []argument{
			{name: "events", required: listed, value: both(both(notEmpty, noRepeats), listOf(both(
				only(tf.Before(16), keyword(events...)),
				only(tf.From(16), keyword(slices.Concat(events, []string{"before_destroy", "after_destroy"})...)),
			)))},
			{name: "actions", required: listed, value: both(notEmpty, listOf(anAction))},
			{name: "condition"},
			{name: "on_failure", since: since(16, never), value: keyword("halt", "taint", "continue")},
		},
	}
)

var checkBlock = &Block{
	name: "check", since: since(5, 0), labels: named,
	blocks: []*Block{assert, {
		name: "data", labels: typeAndName, once: listed, rest: unread,
		args: []argument{
			{name: "provider"}, dependsOn, {name: "count", value: reserved}, {name: "for_each", value: reserved},
		},
		blocks: []*Block{escape},
		rules:  []rule{reserves(listed, "lifecycle", "locals")},
	}},
	rules: []rule{notInOverride(listed), needsBlock("assert")},
}

var moved = &Block{
	name: "moved", since: since(1, 0),
	args:  []argument{{name: "from", required: every, value: movable}, {name: "to", required: every, value: movable}},
	rules: []rule{notInOverride(listed), movesSameKind},
}

var movable = address(
	takes(every, aResource|aDataSource|aModule, withKeys),
	takes(tf.From(10), anEphemeral, withKeys),
)

var removable = address(
	takes(every, aResource|aModule, noKeys),
	takes(tf.From(10), anEphemeral, noKeys),
)

var removed = &Block{
	name: "removed", since: since(7, 7),
	args: []argument{{name: "from", required: every, value: removable}},
	blocks: []*Block{
		{name: "lifecycle", since: since(7, 10), once: tofu.All(), args: []argument{{name: "destroy", value: flag}}},
		connection.from(since(9, never)),
		provisioner.from(since(9, 10)),
	},
	rules: []rule{notInOverride(tofu.All()), provisionersOfRemoved(since(9, 10))},
}

var importBlock = &Block{
	name: "import", since: since(5, 0),
	args: []argument{
		{name: "to", required: every, value: address(
			takes(every, aResource, withKeys),
			takes(since(7, 7).Releases(), aResource, withComputedKeys),
			takes(tf.Before(7)|tofu.All(), aDataSource|anEphemeral, withComputedKeys),
		)},
		{name: "id", value: only(tf.Before(6), constantText)},
		{name: "identity", since: since(12, 12)},
		{name: "for_each", since: since(7, 7)},
		{name: "provider"},
	},
	rules: []rule{notInOverride(listed), idOrIdentity(since(12, 12)), importsWithOwnProvider},
}

// from returns a copy of the row, for a place where the block is allowed only from a later release on.
func (b Block) from(first feature.Since) *Block {
	b.since = first
	return &b
}

// IsMetaArgument reports whether an argument of a module block is for the engine, and not for a variable of the module.
func IsMetaArgument(name string) bool { return module.argument(name) != nil }
