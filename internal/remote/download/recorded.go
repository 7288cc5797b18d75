package download

import (
	"context"
	"fmt"
	"path"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/cache"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// recordsBucket caches which entry of [packagesBucket] a record of a module lock has led to, so that the next run need
// not ask a registry or a repository for the way.
const recordsBucket cache.Bucket = "records-1"

// Record is what a module lock has for a call.
type Record struct {
	Version, Commit string // as in [Module]
	Hash            workspace.ModuleHash
}

// cachedRecord is an entry of [recordsBucket].
type cachedRecord struct {
	Package string // the key in [packagesBucket]
	Dir     string // the folder that the source stands for without its own subfolder
	Commit  string
}

// FetchRecorded returns the module that a source resolved to when it was recorded, whatever it would resolve to now.
// It asks nobody if the cache has that module, and fails if the content is not the recorded one.
func (f *Fetcher) FetchRecorded(ctx context.Context, by Caller, s source.Source, want Record) (Module, error) {
	subdir := s.Subdir
	s.Subdir = ""
	m, cached := f.store.loadRecorded(want.cacheKey(s))
	if !cached || m.Hash != want.Hash {
		var err error
		m, err = f.downloadRecorded(ctx, by, s, want)
		if err != nil {
			return m, err
		}
	}
	m.Version = want.Version
	return m.withSubdir(path.Join(m.Dir, subdir), !s.Kind.HasVersions())
}

// downloadRecorded is [Fetcher.FetchRecorded] for a whole package that the cache may lack.
func (f *Fetcher) downloadRecorded(ctx context.Context, by Caller, s source.Source, want Record) (m Module, err error) {
	if s.Kind.HasVersions() {
		m, err = f.fetchFromRegistry(ctx, by, s, want.Version, want.Commit)
	} else {
		m, err = f.fetchSource(ctx, by, s, redirects{recorded: want.Commit})
	}
	switch {
	case err != nil:
		return Module{}, f.blameWithdrawal(ctx, by, s, want.Version, err)
	case m.Hash != want.Hash, m.Commit != want.Commit && m.Commit != "" && want.Commit != "":
		const hint = "review the module's new content, then run lockaudit lock-modules --upgrade"
		return Module{}, diag.WrongChecksum.Errorf(hint,
			"it is now published with other content than the module lock records")
	}
	f.store.saveRecorded(want.cacheKey(s), m)
	return m, nil
}

// blameWithdrawal returns the error that a recorded version is no longer published, if so, and otherwise failure.
func (f *Fetcher) blameWithdrawal(
	ctx context.Context, by Caller, s source.Source, version string, failure error,
) error {
	if !s.Kind.HasVersions() || diag.Of(failure).Definite() && !isGone(failure) {
		return failure
	}
	if _, err := f.selectVersion(ctx, by, s, version); diag.Is(err, diag.Unavailable) {
		const hint = "supply a token that can see it, or run lockaudit lock-modules --upgrade"
		return diag.Unavailable.Errorf(hint, "its registry does not list %s, which the module lock records", version)
	}
	if isGone(failure) {
		return f.explainGone(ctx, by, s, version, version)
	}
	return failure
}

// cacheKey returns the key in [recordsBucket] for a source with no subfolder. The hash alone would not do, since it
// ignores modes and hidden files.
func (r Record) cacheKey(s source.Source) string {
	if r.Commit != "" { // every ref that has led to it shares the entry
		return fmt.Sprintln(s.Origin(), r.Commit, r.Hash)
	}
	return fmt.Sprintln(s.Identity(), r.Version, r.Hash)
}

func (s store) saveRecorded(key string, m Module) {
	if m.cacheKey != "" {
		s.whole.saved.Get(key, func() struct{} {
			cache.Put(s.dir, recordsBucket, key, cachedRecord{m.cacheKey, m.Dir, m.Commit})
			return struct{}{}
		})
	}
}

// loadRecorded returns the module that an earlier run has cached for a record.
func (s store) loadRecorded(key string) (Module, bool) {
	if s.whole == nil {
		return Module{}, false
	}
	record := s.whole.records.Get(key, func() cachedRecord {
		record, _ := cache.Get[cachedRecord](s.dir, recordsBucket, key)
		return record
	})
	m, cached := s.load(record.Package)
	m.Dir, m.Commit = record.Dir, record.Commit
	return m, cached
}
