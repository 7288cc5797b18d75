// Package benchmarks measures whole commands of lockaudit, most of them beside another way to do the same job.
// docs/internals/performance.md has the figures and the command.
//
// # Further figures
//
// These are from the same machine. A policy adds 4% to the time of BenchmarkAuditWithAPolicy, by the clock. The rest
// are in CPU time. In BenchmarkParityAmongOtherFiles, 200,000 other files make one unit take 1.6 times as long. The
// upgrade in BenchmarkOnlineAgainstInit is 13 times as fast as the init.
//
// In BenchmarkReviewsAgainstAnAudit, --only-changed takes 0.6 to 0.8 times the time of the full gate, and the same time
// where a change reaches every root. It still reads every folder, to learn which roots a change reaches.
//
// With builds of the AWS provider of 500 and 800 MB on three platforms, fix takes a fifth more than inflating and
// hashing alone. For the 40 roots with public modules, mirror and install-modules and then init in each root take 0.32
// times the time of init alone, and an upgrade that reads 70 releases is 7 times as fast as that init.
//
// # Shortcuts
//
// A shortcut stays in the code only if it saves about a tenth. To weigh one, take it out, and compare the medians of
// alternating runs on these benchmarks' input. This is the time without each, against the time with it:
//
//	constraint.Parse remembers its results            1.36, for 1,000 roots
//	once.Pool reuses the scanner's memory             1.26, for 1,000 roots
//	lockfile.Parse shares blocks between files        1.12, for 1,000 roots
//	Gatherer.ProbeEarly starts the engine early       1.08, with an empty cache
//	gather.Options.ParseLazily, for affected          1.25, for 1,000 roots
//	lazyregexp compiles on first use                  about 2, for the program's start
//	render.JSON indents and escapes in one pass       1.2, for 3,000 findings in SARIF
//	Base.Prefetch starts look-ups early               1.26, for --only-changed --online
//
// Two save memory, for 10,000 roots. Without Reader.ForgetMerged an audit takes 1.5 times as much. With GOGC=200 in
// place of the collector's own pace it takes 1.9 times as much, and 0.86 times the time.
package benchmarks
