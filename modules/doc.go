// Package modules follows the module calls of a Terraform or OpenTofu root, and resolves the version constraints that
// those modules put on each provider and on the engine.
//
// A [Loader] builds a [Graph]. [Graph.Providers] and [Graph.RequiredVersion] collect its [VersionRequirements], which
// give the versions that they admit together, or else a minimal conflict. lockaudit's own audit walks the same graph.
//
// The loader reads only the blocks that decide dependencies, and reads them as the chosen release of the engine does.
// It visits modules and not paths, so a module that many calls lead to is read once. Names of files and folders are
// those of io/fs, with every symbolic link followed.
//
// A few functions and fields have types from lockaudit's internal packages. They serve the command, and may change.
package modules
