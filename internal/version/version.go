// Package version has the number of this release.
package version

// Number is what --version prints and what the reports carry. It stands in the source, and is not stamped by the build,
// so that go install, a release archive and a program that imports these packages all give the same one.
const Number = "0.3.0"
