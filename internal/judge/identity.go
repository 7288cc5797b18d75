package judge

import (
	"cmp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/rules"
)

// identity is what stays the same about a hit when lines move.
type identity struct {
	rule               *rules.Rule
	subject, key, file string
}

// identityOf leaves out the hit's value, which may change while its cause stays. It also leaves out how far a path that
// the hit quotes climbs, which changes when a root moves.
func identityOf(h rules.Hit) identity {
	key := cmp.Or(h.Key, h.Message+h.AfterValue)
	return identity{h.Rule, subjectOf(h), strings.ReplaceAll(key, "../", ""), h.At.File}
}

// subjectOf returns a hit's subject, or "" if that is the path of a faulty file, which depends on
// where the command is run.
func subjectOf(h rules.Hit) string {
	if len(h.Blamed) > 0 && h.Subject == h.Blamed[0].Location.File {
		return ""
	}
	return h.Subject
}
