package view

import (
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/source"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/lockfile"
	"github.com/lockaudit/lockaudit/modules"
)

// content identifies the files of one version of a dependency. Roots may disagree, as over a tag that has moved.
type content struct {
	hashes    []lockfile.Hash // of a lock entry, or of a module's files
	commits   []string
	checksums []string // of a module's archive, as ALGORITHM:HEX
	tags      []string // that its calls give a commit
}

func providerContent(p *facts.Provider) content {
	if p.Entry == nil {
		return content{}
	}
	return content{hashes: p.Entry.Hashes}
}

// moduleContent returns what a call's source names, and what is known of the package that it leads to.
func moduleContent(call *modules.Call) (c content) {
	if call.Source.IsPrivate() { // the commit may be the very text that is private
		return c
	}
	var pkg modules.Package
	if call.Target != nil && call.Target.Package != nil {
		pkg = *call.Target.Package
	}
	// An installed package shows no commit. Its record does, if that is of the same files.
	if locked := call.Locked; locked != nil && pkg.Commit == "" && pkg.Hash == locked.Hash {
		pkg.Commit = locked.Commit
	}
	switch pin, to := call.Pin(); {
	case pin == source.Commit && pkg.Commit == "":
		pkg.Commit = to
	case pin == source.Checksum:
		c.checksums = []string{to}
	}
	if pkg.Commit != "" {
		c.commits = []string{pkg.Commit}
	}
	if _, tag := call.Commit(); tag != "" {
		c.tags = []string{tag}
	}
	if pkg.Hash != "" {
		c.hashes = []lockfile.Hash{lockfile.Hash(pkg.Hash)}
	}
	return c
}

// join returns what either has, sorted.
func (c content) join(other content) content {
	return content{
		text.Union(c.hashes, other.hashes),
		text.Union(c.commits, other.commits),
		text.Union(c.checksums, other.checksums),
		text.Union(c.tags, other.tags),
	}
}

// tag returns the tag of a commit, or "" unless its calls agree on one.
func (c content) tag() string {
	if len(c.tags) != 1 {
		return ""
	}
	return c.tags[0]
}
