// Package internal has no code. It defines the terms that the packages below it use.
//
// Most names are Terraform's own, and docs/concepts.md explains those that users meet: root, library, verdict, finding
// and gap. These are the others.
//
//   - An entry is a root or a library that discover has found, and in lockfile the block of one provider.
//   - A survey is what a folder shows before an engine is chosen for it, which tells roots from called modules.
//   - A setup is how a root is run: its folder, engine, platforms and lock file. It is known before any call is
//     followed.
//   - An outline is the part of a file that decides dependencies. The scanner builds no more, and the module lock
//     records no more.
//   - A requirement is a line that asks for a provider, a module or the engine, with the module that it is in.
//   - A diagnostic is something that is wrong, with a kind, a message and a hint. A fault is a diagnostic for which the
//     engine refuses a configuration or a lock file.
//   - A hit is what one rule finds in one root. A finding is all the hits of one cause.
//   - A remedy is the steps that mend a finding. A step is advice in words, or a command.
//   - A violation is a source or a version that the policy does not allow. To vet something is to check it against the
//     policy.
//   - A review is a run with --base, and its base is the commit that the working tree is compared with.
//   - A patch is changes that lie over the files in memory. The base is read as one, and so is an edit that has not
//     been written.
//   - A variable is what the solver chooses one release for: a lock entry, a call or an engine. A goal is what a
//     command asks of it.
//   - An obstacle rules one release out, whatever else is chosen. A conflict is the requirements and obstacles that
//     leave a goal no release.
//   - A draft is the files that a command means to write. The proof audits them before they are written.
//   - A layout is what init keeps in .terraform/modules: a folder for each remote call, and a manifest of every call.
package internal
