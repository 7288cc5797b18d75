package shape

import "github.com/lockaudit/lockaudit/internal/lang/feature"

// Test is the row of a test file.
var Test = &Block{
	blocks: append([]*Block{
		run, provider, mockProvider, variables,
		variable.from(since(13, never)),
		{name: "test", since: since(12, never), once: listed, args: []argument{{name: "parallel", value: flag}}},
	}, overrides...),
	rules: []rule{
		distinct(tf.All(), typeAndLabels, "run", "variable"),
		distinct(tf.From(7), providerAddress, "provider", "mock_provider"),
		distinct(tofu.From(8), providerAddress, "mock_provider"),
		distinctTargets,
	},
}

var variables = &Block{name: "variables", once: listed, rest: anyArguments}

// runName checks the label of a run block, which the first releases with tests leave unchecked.
func runName(c checker, n *node, i int) {
	identifier(c.in(every&^tf.Before(7)&^tofu.All()|tofu.FromPatch(7, 1)), n, i)
}

var run = &Block{
	name:   "run",
	labels: []label{{"name", runName}},
	args: []argument{
		{name: "command", value: keyword("plan", "apply")},
		{name: "providers", value: passedProviders},
		{name: "expect_failures", value: listOf(quotable(reference))},
		{name: "state_key", since: since(11, never), value: constantText},
		{name: "parallel", since: since(12, never), value: flag},
	},
	blocks: append([]*Block{
		assert, variables,
		{name: "module", once: listed, args: []argument{{name: "source"}, {name: "version"}}},
		{
			name: "plan_options", once: listed,
			args: []argument{
				{name: "mode", value: keyword("normal", "refresh-only")},
				{name: "refresh", value: flag},
				{name: "replace", value: listOf(quotable(reference))},
				{name: "target", value: listOf(quotable(reference))},
			},
			rules: []rule{refreshOnlyRefreshes},
		},
	}, overrides...),
	rules: []rule{distinctTargets},
}

var (
	mocks           = since(7, 8)
	overrideDuring  = argument{name: "override_during", since: since(11, never), value: keyword("plan", "apply")}
	mockedValues    = both(only(tf.Before(15), constant), only(tofu.All(), constantObject))
	distinctTargets = distinct(tf.From(7), overrideTarget, "override_resource", "override_data", "override_module")
)

// Mock is the row of a file in the folder that a mock_provider names as its source.
var Mock = &Block{blocks: []*Block{mockType("mock_resource"), mockType("mock_data"), overrideResource, overrideData}}

var mockProvider = &Block{
	name: "mock_provider", since: mocks, labels: []label{{name: "name"}},
	args: []argument{
		{name: "alias"}, overrideDuring,
		{name: "source", since: feature.MockProviders, value: constantText},
		{name: "for_each", since: since(never, 11)},
	},
	blocks: Mock.blocks,
	rules: []rule{
		distinct(listed, typeAndLabels, "mock_resource", "mock_data"), distinctTargets,
		forEachNeedsAlias(since(never, 11)),
	},
}

// mockType returns the row of a mock_resource or a mock_data block.
func mockType(name string) *Block {
	return &Block{
		name:   name,
		labels: []label{{name: "type"}},
		args:   []argument{{name: "defaults", value: mockedValues}, overrideDuring},
	}
}

// OpenTofu leaves it to the test command to tell a resource from a data source.
var (
	tofuTargets   = takes(tofu.All(), aResource|aDataSource|anEphemeral, noKeys)
	tofuInstances = takes(tofu.From(13), tofuTargets.kinds, withWildcards)

	overrideResource = overrideBlock("override_resource", "values", takes(tf.All(), aResource, withKeys),
		tofuTargets, tofuInstances)
	overrideData = overrideBlock("override_data", "values", takes(tf.All(), aDataSource, withKeys),
		tofuTargets, tofuInstances)
	overrideModule = overrideBlock("override_module", "outputs", takes(tf.All(), aModule, withKeys),
		takes(tofu.All(), aModule, noKeys))
	overrides = []*Block{overrideResource, overrideData, overrideModule}
)

// overrideBlock returns the schema of a test's override_resource, override_data or override_module block.
// values is the name of the argument with the mocked values.
func overrideBlock(name, values string, targets ...addressForm) *Block {
	return &Block{name: name, since: mocks, args: []argument{
		{name: "target", required: feature.Listed, value: address(targets...)},
		{name: values, value: mockedValues},
		overrideDuring,
	}}
}
