// Package modules follows the module calls of a Terraform or OpenTofu root, and resolves the version constraints that
// those modules put on each provider and on the engine. lockaudit's own audit walks the same graph.
//
// # Loading a graph
//
// [NewLoader] takes a file system, and [Loader.Graph] reads one root in it. [Loader.Unit] does the same for a
// Terragrunt unit, and [Loader.StackGraph] for a Terraform [Stack]. The result is a [Graph]: a list of [Module]
// values, each with a [Call] for every module block.
//
// The loader reads only the blocks that decide dependencies, and reads them as the release in [Options] does. It runs
// no program and opens no connection. A module that many calls lead to is read once. Names of files and folders are
// those of io/fs, with every symbolic link followed.
//
// Loading returns no error. What the engine would refuse is a [Fault] in the graph, and what could not be seen is a
// [Gap]. Check [Graph.Whole] before you rely on a requirement being absent.
//
// # Constraints
//
// [Graph.Providers] and [Graph.RequiredVersion] return [VersionRequirements]: the lines that constrain one provider, or
// the engine. [VersionRequirements.Intersection] gives the versions that they admit together, and
// [VersionRequirements.Conflict] a minimal set of lines that admit none.
//
// # Remote modules
//
// A remote module is read from where init has installed it, from a download by [Options.Fetch], or from a [Lock], which
// records enough of each module to complete a graph offline. If none of them has it, the graph gets a gap.
//
// # Stability
//
// Some types are aliases of internal ones, and their comments list the fields and methods to rely on. A function or a
// field whose type names an internal package serves the lockaudit command, and may change.
package modules
