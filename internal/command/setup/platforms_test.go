package setup

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/lockaudit/lockaudit/internal/gather/gathertest"
	"github.com/lockaudit/lockaudit/internal/lang/platform"
	"github.com/lockaudit/lockaudit/internal/remote/registrytest"
)

func TestChoosePlatforms(t *testing.T) {
	server := registrytest.Start(t)
	server.Setenv("PATH=")
	type platforms = []platform.Platform
	const freebsd, openbsd, solaris = "freebsd_amd64", "openbsd_amd64", "solaris_amd64"
	all := platforms{ciPlatform, freebsd, openbsd, solaris}
	release := registrytest.Release{Provider: "hashicorp/aws", Version: "5.0.0", Platforms: all}
	server.PublishRelease(release)

	const byDefault = "for CI and this machine"
	const byHashes = "from the hashes in the lock files, and " + byDefault
	for _, test := range []struct {
		name   string
		online bool
		locks  []platforms // the platforms that each root's lock file has an h1 for
		want   platforms   // beside CI's and this machine's
		origin string
		warns  bool
	}{
		{name: "offline, with few hashes", locks: []platforms{{freebsd}}, origin: byDefault},
		{name: "offline, with many hashes", locks: []platforms{all}, origin: byDefault, warns: true},
		{name: "no h1", online: true, locks: []platforms{{}}, origin: byDefault},
		{
			name:   "one lock file",
			online: true,
			locks:  []platforms{{freebsd, solaris}},
			want:   platforms{freebsd, solaris},
			origin: byHashes,
		},
		{
			name:   "half of the files is enough, and a quarter is not",
			online: true,
			locks:  []platforms{{freebsd, openbsd}, {freebsd, openbsd}, {freebsd, solaris}, {freebsd}},
			want:   platforms{freebsd, openbsd},
			origin: byHashes,
		},
	} {
		files := gathertest.Files{}
		for i, locked := range test.locks {
			var hashes []string
			for _, on := range locked {
				hashes = append(hashes, quote(string(release.Package(on).H1())))
			}
			dir := fmt.Sprintf("r%d/", i)
			files[dir+"main.tf"] = gathertest.Need("aws", "5.0.0")
			list := "hashes = [" + strings.Join(hashes, ", ") + "]"
			files[dir+".terraform.lock.hcl"] = gathertest.Lock("aws", "5.0.0", list)
		}
		var opts Options
		if test.online {
			online := gathertest.Options()
			online.Online = true
			opts.Registry = files.Open(t, online)
		}
		got, err := choosePlatforms(t.Context(), files.Run(t, gathertest.Options()).Roots, opts)
		want := sortedOnce(append(test.want, ciPlatform, platform.Host)...)
		warns := got.warning != ""
		if err != nil || !slices.Equal(got.list, want) || got.origin != test.origin || warns != test.warns {
			t.Errorf("%s: got %+v, %v; want %s (%s)", test.name, got, err, want, test.origin)
		}
	}
}
