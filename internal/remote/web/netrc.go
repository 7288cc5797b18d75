package web

import (
	"cmp"
	"encoding/base64"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// WithNetrc makes a request carry the host's login from the user's .netrc, unless its URL holds credentials.
func (r Request) WithNetrc() Request {
	r.LoginHint = "put a valid login for " + r.URL.Hostname() + " in .netrc"
	r.usesNetrc = r.URL.User == nil
	return r
}

// authorization returns the Authorization header for a request, or "".
func (c *Client) authorization(r Request) string {
	if !r.usesNetrc {
		return r.Authorization
	}
	logins := c.netrcLogins()
	return cmp.Or(logins[r.URL.Host], logins[r.URL.Hostname()], logins[anyMachine])
}

// anyMachine is the key of the "default" entry in .netrc.
const anyMachine = ""

func readNetrc() map[string]string {
	name := ".netrc"
	if runtime.GOOS == "windows" {
		name = "_netrc"
	}
	home, _ := os.UserHomeDir()
	src, _ := os.ReadFile(cmp.Or(os.Getenv("NETRC"), filepath.Join(home, name))) // most users have none
	return parseNetrc(string(src))
}

// parseNetrc returns the Authorization header for each machine. The first entry for a machine wins.
func parseNetrc(src string) map[string]string {
	type entry struct{ machine, login, password string }
	var entries []*entry
	current := new(entry)
	words := netrcWords(src)
	for i := 0; i < len(words); i++ {
		if words[i] == "machine" || words[i] == "default" {
			current = new(entry)
			entries = append(entries, current)
		}
		fields := map[string]*string{
			"machine": &current.machine, "login": &current.login, "password": &current.password,
		}
		if field := fields[words[i]]; field != nil && i+1 < len(words) {
			i++
			*field = words[i]
		}
	}
	logins := map[string]string{}
	for _, e := range entries {
		if logins[e.machine] == "" {
			logins[e.machine] = "Basic " + base64.StdEncoding.EncodeToString([]byte(e.login+":"+e.password))
		}
	}
	return logins
}

// netrcWords splits a .netrc into words, less its comments and macros.
func netrcWords(src string) []string {
	var words []string
	inMacro := false
	for line := range strings.Lines(src) {
		line = strings.TrimSpace(line)
		inMacro = line != "" && (inMacro || strings.HasPrefix(line, "macdef"))
		if !inMacro && !strings.HasPrefix(line, "#") {
			words = append(words, strings.Fields(line)...)
		}
	}
	return words
}
