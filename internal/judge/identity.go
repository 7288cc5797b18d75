package judge

import (
	"regexp"
	"strings"

	"github.com/lockaudit/lockaudit/internal/rules"
)

// identity is what stays the same about a hit when lines move.
type identity struct {
	rule                   *rules.Rule
	subject, message, file string
}

var placeInMessage = regexp.MustCompile(`( in \S+)? on line \d+`)

func identityOf(h rules.Hit) identity {
	id := identity{h.Rule, subjectOf(h), strings.ReplaceAll(h.Message+h.AfterValue, "../", ""), h.At.File}
	if strings.Contains(id.message, " on line ") {
		id.message = placeInMessage.ReplaceAllString(id.message, "")
	}
	return id
}

// subjectOf returns a hit's subject, or "" if that is the path of a faulty file, which depends on
// where the command is run.
func subjectOf(h rules.Hit) string {
	if len(h.Blamed) > 0 && h.Subject == h.Blamed[0].Location.File {
		return ""
	}
	return h.Subject
}
