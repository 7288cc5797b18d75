// Package benchmarks measures whole commands of lockaudit, most of them beside another way to do the same job.
// docs/performance.md has the figures.
package benchmarks
