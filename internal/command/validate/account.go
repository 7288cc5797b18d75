package validate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/lockaudit/lockaudit/internal/dependency"
	"github.com/lockaudit/lockaudit/internal/facts"
	"github.com/lockaudit/lockaudit/internal/lang/diag"
	"github.com/lockaudit/lockaudit/internal/plumbing/text"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/modules"
)

// withheld takes the place of the engine's words, which may quote any line or value that it has read.
const withheld = "its words are not shown, since the root reads private text"

// complaint is a new error, traced to what the user can do something about.
type complaint struct {
	root  *facts.Root
	stage stage
	words string    // the engine's
	at    diag.Span // the user's own line: that of the error, or the call that brings in its module
	place string    // of the error itself, as it is shown

	// These are zero for an error in the user's own files.
	module      release
	moduleMoves bool // the root did not have that release before
}

// release is what one of the user's own calls selects.
type release struct {
	name    string // as upgrade takes it; for a source that upgrade cannot move, that source
	version string // "" for such a source
}

func (r release) String() string { return strings.TrimSpace(r.name + " " + r.version) }

// releaseOf returns what a call to a remote module selects.
func releaseOf(r *facts.Root, call *modules.Call) release {
	u, movable := dependency.OfCall(r, call)
	if !movable {
		return release{name: call.Source.String()}
	}
	_, pin := call.Pin()
	if call.Target != nil && call.Target.Package != nil {
		pin = cmp.Or(call.Target.Package.Version, pin)
	}
	return release{u.Name, pin}
}

// remoteCalls returns the calls to remote modules on the way to the package that init installs under a key. The first
// is the user's own. A local module may be called twice, so this goes by name and not by [modules.Module.Via].
func remoteCalls(r *facts.Root, key string) (calls []*modules.Call) {
	if len(r.Graph.Modules) == 0 {
		return nil
	}
	m := r.Graph.Modules[0]
	for name := range strings.SplitSeq(key, ".") {
		i := slices.IndexFunc(m.Calls, func(call *modules.Call) bool { return call.Name == "module."+name })
		if i < 0 {
			break
		}
		if m.Calls[i].Source.IsRemote() {
			calls = append(calls, m.Calls[i])
		}
		m = m.Calls[i].Target
		if m == nil {
			break
		}
	}
	return calls
}

// complaintOf traces an error of the changed root to the user's own line.
func (c Change) complaintOf(e engineError, s stage) complaint {
	r := c.After.Root
	found := complaint{root: r, stage: s, words: strings.TrimSuffix(e.summary+": "+e.detail, ": ")}
	if c.After.readsPrivate() {
		found.words = withheld
	}
	key, file, _ := e.inPackage()
	calls := remoteCalls(r, key)
	if len(calls) == 0 {
		if e.at.IsValid() {
			found.at = e.at
			found.at.Filename = workspace.Join(r.Dir, e.at.Filename)
			if target, err := c.After.Gatherer.Workspace.Real(found.at.Filename); err == nil {
				found.at.Filename = target // so that a file which roots link to is named once
			}
			found.place = fmt.Sprintf("%s:%d", r.Locate(found.at).File, e.at.Line)
		}
		return found
	}
	found.at, found.module = calls[0].Pos, releaseOf(r, calls[0])
	found.place = fmt.Sprintf("%s:%d", file, e.at.Line)
	if len(calls) > 1 {
		found.place += " of " + releaseOf(r, calls[len(calls)-1]).String() + ", which it calls"
	}
	old := remoteCalls(c.Before.Root, key)
	found.moduleMoves = len(old) == 0 || releaseOf(c.Before.Root, old[0]) != found.module
	return found
}

// cause is what many complaints share, in any number of roots: a release of a module, or else the engine's words.
type cause struct {
	module release
	words  string
}

func (c complaint) cause() cause {
	if c.module != (release{}) {
		return cause{module: c.module}
	}
	return cause{words: c.words}
}

// refuse logs one reason for each cause, with the same words in all its roots, so that the log merges them. Modules
// come first, and of a cause's complaints, those whose words may be shown.
func refuse(log Log, all []complaint) {
	rank := func(c complaint) (n int) {
		if c.module == (release{}) {
			n += 2
		}
		if c.words == withheld {
			n++
		}
		return n
	}
	slices.SortStableFunc(all, func(a, b complaint) int { return rank(a) - rank(b) })
	for _, alike := range text.GroupBy(all, complaint.cause) {
		reason, remedy := describe(alike), alike[0].remedy()
		for _, inRoot := range text.GroupBy(alike, func(c complaint) *facts.Root { return c.root }) {
			log.Refuse(inRoot[0].root, inRoot[0].at, reason, remedy)
		}
	}
}

// describe returns the reason for the complaints of one cause: the first in the engine's words, and a count of the
// rest. An error that several calls or roots reach counts once.
func describe(alike []complaint) string {
	first := alike[0]
	rest := text.GroupBy(alike, func(c complaint) [2]string { return [2]string{c.place, c.words} })[1:]
	words := clip(strings.TrimSuffix(first.words, "."))
	if first.module != (release{}) {
		reason := fmt.Sprintf("afterwards, %s fails in %s: %s (%s)", first.stage, first.module, words, first.place)
		if len(rest) > 0 {
			reason += ", and " + text.Count(len(rest), "more error")
		}
		return reason
	}
	reason := fmt.Sprintf("afterwards, %s fails: %s", first.stage, words)
	if len(rest) > 0 {
		var places []string
		for _, same := range rest {
			places = append(places, same[0].place)
		}
		reason += " (also at " + text.Some(places, 2) + ")"
	}
	return reason
}

// remedy returns what to do about a complaint's cause.
func (c complaint) remedy() string {
	switch {
	case c.module == (release{}) && c.at.IsValid():
		return "change that code first; if no form suits both versions, upgrade without --validate and change it then"
	case c.module == (release{}):
		return "choose another version, or upgrade without --validate and mend the root then"
	case c.moduleMoves:
		return "choose another release of " + c.module.name + ", or upgrade the providers it needs in the same command"
	case c.module.version == "":
		return "point that call at a release that suits the new versions"
	}
	return "upgrade that module in the same command: add " + c.module.name + " to the targets"
}

// clip shortens the engine's words, which may list hundreds of allowed values.
func clip(words string) string {
	const most = 240
	if letters := []rune(words); len(letters) > most {
		return string(letters[:most]) + "..."
	}
	return words
}
