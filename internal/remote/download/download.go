// Package download fetches remote modules as init would in a clean checkout.
//
// A module is untrusted, so this package unpacks no archive on the disk. A module's configuration is kept in memory,
// and its other files are only hashed. For a command that installs modules, each package is also kept whole, as a zip.
package download

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"

	goversion "github.com/hashicorp/go-version"

	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/once"
	"github.com/lockaudit/lockaudit/internal/plumbing/parallel"
	"github.com/lockaudit/lockaudit/internal/remote/git"
	"github.com/lockaudit/lockaudit/internal/remote/registry"
	"github.com/lockaudit/lockaudit/internal/remote/web"
	"github.com/lockaudit/lockaudit/internal/workspace"
)

// Module is what a source resolved to.
type Module struct {
	Files   fs.FS  // the whole package
	Dir     string // the module's folder in Files
	Version string // set for a module from a registry
	Commit  string // set for a module from a git repository
	Hash    workspace.ModuleHash

	Archive  *zip.Reader // every file of the package, with its mode; nil unless the [Fetcher] keeps them whole
	cacheKey string      // of Archive, or "" if it is not cached

	HasCredentials bool // its configuration seems to hold some, and it is not cached for that reason

	// For a git source, these are set once its repository has listed its refs, even if the download then fails.
	Pin  source.Pin // what the source's ref is there, or "" if it has none or the repository lacks it
	Tags source.Tags
}

// ErrUnsupported is the error for a source that lockaudit can neither download, nor safely have the engine download.
var ErrUnsupported = errors.New("lockaudit does not download such sources")

// Fetcher downloads each package once. It is safe for concurrent use.
type Fetcher struct {
	session  *registry.Session
	store    store
	calls    once.ErrMap[callKey, Module]
	archives once.ErrMap[archiveKey, Module]
	byEngine once.ErrMap[engineKey, Module]
	listings once.ErrMap[listingKey, listing]
	git      *cloner
}

// callKey is all that the module of a call depends on, so that hundreds of like calls share one answer.
type callKey struct {
	program   registry.Program
	asWritten bool
	includes  string // see [access]
	source    source.Source
	allowed   string
}

type archiveKey struct {
	source source.Source
	format string
}

const (
	clonesAtOnce = 6
	maxHops      = 10
)

// NewFetcher returns a Fetcher that shares a session's connections. With keepsWhole, each module has its
// [Module.Archive] until [Fetcher.Close].
func NewFetcher(session *registry.Session, keepsWhole bool) *Fetcher {
	kept := store{dir: session.Cache}
	if keepsWhole {
		kept.whole = &wholePackages{dir: session.Cache}
	}
	return &Fetcher{
		session: session,
		store:   kept,
		git:     &cloner{store: kept, web: session.Web, slots: make(parallel.Slots, clonesAtOnce)},
	}
}

// Close removes the clones, and closes the packages that were kept whole. It does nothing on a nil Fetcher.
func (f *Fetcher) Close() {
	if f == nil {
		return
	}
	f.git.scratch.close()
	if f.store.whole != nil {
		f.store.whole.close()
	}
}

// FetchFor downloads the module at a remote source, as the caller would. allowed is the call's version constraint,
// which must be valid or empty.
func (f *Fetcher) FetchFor(ctx context.Context, by Caller, s source.Source, allowed string) (Module, error) {
	key := callKey{by.Program, by.VersionAsWritten, f.git.includesFor(ctx, by), s, allowed}
	fetch := func() (Module, error) { return f.fetchCall(ctx, by, s, allowed) }
	if m, err := f.calls.Get(key, fetch); err == nil {
		return m, nil
	}
	// The advice in an error depends on the caller's policy, so errors are not shared. No server is asked again.
	return fetch()
}

func (f *Fetcher) fetchCall(ctx context.Context, by Caller, s source.Source, allowed string) (Module, error) {
	if !s.Kind.HasVersions() {
		return f.fetchSource(ctx, by, s, redirects{})
	}
	version := allowed
	if !by.VersionAsWritten || allowed == "" {
		selected, err := f.selectVersion(ctx, by, s, allowed)
		if err != nil {
			return Module{}, err
		}
		version = by.spelling(selected)
	}
	m, err := f.fetchFromRegistry(ctx, by, s, version, "")
	if isGone(err) {
		err = f.explainGone(ctx, by, s, version, allowed)
	}
	return m, err
}

// fetchFromRegistry asks a module's registry where one version is, and downloads it from there.
// recorded is as in [redirects].
func (f *Fetcher) fetchFromRegistry(
	ctx context.Context, by Caller, s source.Source, version, recorded string,
) (m Module, _ error) {
	client, err := f.session.ClientFor(by.Program)
	if err != nil {
		return m, err
	}
	r, err := client.LocationRequest(ctx, s.Address, version)
	if err != nil {
		return m, err
	}
	reply, err := f.session.Web.Get(ctx, r)
	if err != nil {
		return m, err
	}
	locate := func(reply *web.Reply) registry.Location {
		at, _ := client.ReadLocation(r, reply) // the first failure then stands
		return at
	}
	switch at, locationErr := client.ReadLocation(r, reply); {
	case locationErr != nil:
		err = locationErr
	case at.Package != nil:
		at.Package.Referrer = &web.Referrer{Document: r, Find: func(reply *web.Reply) *url.URL {
			return cmp.Or(locate(reply).Package, new(web.Request)).URL
		}}
		m, err = f.fetchHostedPackage(ctx, *at.Package)
		if err == nil {
			m, err = m.withSubdir(s.Subdir, false)
		}
	default:
		referrer := referrerOfArchive(r, func(reply *web.Reply) string { return locate(reply).Source })
		m, err = f.follow(ctx, by, at.Source, s.Subdir, redirects{what: r.What, referrer: referrer, recorded: recorded})
	}
	m.Version = version
	if v, err := goversion.NewVersion(version); err == nil {
		m.Version = v.String()
	}
	return m, err
}

// Refs returns the branches and tags of a git source's repository, with their commits. It fetches none of those.
func (f *Fetcher) Refs(ctx context.Context, by Caller, s source.Source) (*git.Refs, error) {
	if s.HasMalformedLogin() {
		return nil, ambiguousLoginError(s.String())
	}
	r, err := f.git.repositoryOf(ctx, by, s, redirects{what: s.String()})
	if err != nil {
		return nil, err
	}
	return f.git.refsFor(ctx, r, s.Parameter("ref"))
}

// redirects records how servers have led from the source that the user wrote to the current one.
type redirects struct {
	what     string // the module as the user knows it, since a URL from a server may hold a secret
	hops     int
	byPage   bool          // an HTTP source has pointed on, and not only a registry
	referrer *web.Referrer // the last of those servers' answers

	recorded string // the commit that they led to when the module lock was written, or ""
}

// follow fetches the source that a server has pointed to.
func (f *Fetcher) follow(ctx context.Context, by Caller, location, subdir string, via redirects) (Module, error) {
	s, err := source.ParseRemote(location)
	if err != nil && !via.byPage && !by.Terragrunt {
		return Module{}, &diag.Diagnostic{
			Kind:    diag.Unavailable,
			Message: "its registry gives a location that is no remote source",
			Hint:    "tell whoever runs that registry",
		}
	}
	if err != nil || s.Kind == source.File || via.hops > maxHops {
		return Module{}, diag.Unanswered.Errorf(web.HintTellOwner,
			"the server of %s points to a source that cannot be followed", via.what)
	}
	s.Subdir = path.Join(s.Subdir, subdir)
	via.hops++
	return f.fetchSource(ctx, by, s, via)
}

// fetchSource downloads a source that is not a registry's address: a repository, an archive, or a page that points on.
func (f *Fetcher) fetchSource(ctx context.Context, by Caller, s source.Source, via redirects) (m Module, err error) {
	if s.HasMalformedLogin() {
		return m, ambiguousLoginError(cmp.Or(via.what, s.String()))
	}
	via.what = cmp.Or(via.what, "the module "+source.Redact(s.Address))
	format := by.archiveFormat(s, via)
	if err := by.refusal(s, format); err != nil {
		return m, err
	}
	switch _, hasChecksumFile := s.ChecksumFile(); {
	case format == "" && s.Kind == source.Git:
		m, err = f.git.fetch(ctx, by, s, via)
	case format == "" && s.Kind == source.HTTP:
		return f.fetchByPage(ctx, by, s, via)
	case hasChecksumFile && s.Kind != source.Git, s.Kind.NeedsEngine():
		m, err = f.fetchByEngine(ctx, by, s, via.what)
	case s.Kind == source.HTTP || s.Kind == source.File:
		whole := s.Normal()
		whole.Subdir = ""
		m, err = f.archives.Get(archiveKey{whole, format}, func() (Module, error) {
			return f.fetchArchive(ctx, s, format, via)
		})
	default:
		err = ErrUnsupported
	}
	if err != nil {
		return m, err
	}
	return m.withSubdir(s.Subdir, via.hops == 0 || via.byPage || by.Terragrunt)
}

// ambiguousLoginError is the error for a source whose login is not escaped. It is not fetched, since a part of its
// password would go to the wrong host, and into messages.
func ambiguousLoginError(what string) error {
	const hint = "write the address as SCHEME://LOGIN@HOST/PATH, " +
		"and percent-encode each /, ?, # and @ in the login and each @ after it"
	return diag.Unanswered.Errorf(hint,
		"the address of %s seems to hold a login that a URL's parser would misread", what)
}

// withSubdir returns the module with Dir set to a source's subdirectory, or to the one match of that pattern.
// Sources use a pattern to get past the single top folder of a release's archive. The engines take none in a registry's
// address, or in the location that a registry gives.
func (m Module) withSubdir(subdir string, mayBePattern bool) (Module, error) {
	m.Dir = path.Join(".", subdir)
	if _, err := fs.Stat(m.Files, m.Dir); err == nil {
		return m, nil
	}
	if matches, _ := fs.Glob(m.Files, m.Dir); mayBePattern && len(matches) == 1 { // a bad pattern matches nothing
		m.Dir = matches[0]
		return m, nil
	}
	return m, new(workspace.New(m.Files).WithSpelling(diag.Diagnostic{
		Kind:    diag.Unavailable,
		Message: fmt.Sprintf("the package has no single folder %s", source.Redact(subdir)),
		Hint:    "correct what follows // in the source, or call a version that has it",
	}, m.Dir, source.Redact(subdir)))
}
