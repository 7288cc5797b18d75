package modules

import (
	"fmt"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/lockaudit/lockaudit/internal/lang/constraint"
	"github.com/lockaudit/lockaudit/internal/lang/syntax"
	"github.com/lockaudit/lockaudit/internal/workspace"
	"github.com/lockaudit/lockaudit/lockfile"
)

// lockFolder is what a graph needs of one folder in a recorded module.
type lockFolder struct {
	Path       string            `hcl:"path,label"`
	Since      int               `hcl:"since_minor,optional"` // the first 1.N of the engine that reads its blocks
	Configures bool              `hcl:"configures_provider,optional"`
	Aliases    []string          `hcl:"expects_providers,optional"`
	Names      map[string]string `hcl:"provider_names,optional"` // those that differ from the provider's type

	Engines   []lockEngine   `hcl:"required_version,block"`
	Providers []lockProvider `hcl:"provider,block"`
	Calls     []lockCall     `hcl:"call,block"`

	Files []lockedFile `hcl:"file,block"` // in place of all that, for a unit's source
}

type lockEngine struct {
	Version string `hcl:"version"`
	At      place  `hcl:"at"`
}

type lockProvider struct {
	Source  string `hcl:"source,label"`
	Version string `hcl:"version,optional"`
	Implied bool   `hcl:"implied,optional"`
	At      place  `hcl:"at"`
}

type lockCall struct {
	Name    string `hcl:"name,label"`
	Source  string `hcl:"source,optional"` // empty if it is computed, and so may differ from caller to caller
	Version string `hcl:"version,optional"`
	At      place  `hcl:"at"`
}

// place is FILE:LINE, relative to its folder.
type place string

func placeOf(dir string, pos token.Position) place {
	return place(fmt.Sprintf("%s:%d", workspace.Rel(dir, pos.Filename), pos.Line))
}

func (p place) in(dir string) token.Position {
	cut := max(strings.LastIndex(string(p), ":"), 0)
	line, _ := strconv.Atoi(strings.TrimPrefix(string(p[cut:]), ":"))
	return token.Position{Filename: path.Join(dir, string(p[:cut])), Line: max(line, 1), Column: 1}
}

// expand turns the record back into a folder, as far as a walk looks at one.
func (l *lockFolder) expand(dir string, r release) *folder {
	f := &folder{release: r, targets: map[string]*target{}}
	if r.minor < l.Since {
		since := feature{l.Since, l.Since}
		f.faults = append(f.faults, tooNew(InvalidConfig, r, use{since, "a block in this module", syntax.Start(dir)}))
	}
	for _, e := range l.Engines {
		if c := (Constraint{e.Version, e.At.in(dir)}); f.valid(c, constraint.Engine) {
			f.requiredVersion = append(f.requiredVersion, c)
		}
	}
	for _, p := range l.Providers {
		f.expandProvider(p, dir)
	}
	l.expandWiring(f)
	for _, c := range l.Calls {
		f.expandCall(c, dir)
	}
	return f
}

func (f *folder) expandProvider(p lockProvider, dir string) {
	provider, err := lockfile.ParseAddress(p.Source, f.release.engine)
	need := Requirement{provider, Declared, Constraint{p.Version, p.At.in(dir)}}
	if p.Implied {
		need.Origin = Implied
	}
	if err != nil {
		f.fault(need.Version.Pos, fmt.Sprintf("%q is not a provider source", p.Source), "")
	} else if p.Version == "" || f.valid(need.Version, constraint.Provider) {
		f.needs = append(f.needs, need)
	}
}

func (l *lockFolder) expandWiring(f *folder) {
	if l.Configures {
		f.providers.put(providerBlock{})
	}
	name := func(local, source string) {
		aliases := slices.DeleteFunc(slices.Clone(l.Aliases), func(alias string) bool { return !strings.HasPrefix(alias, local+".") })
		f.entries.put(requirementEntry{declaration: declaration{address: local}, source: source, aliases: aliases})
	}
	for _, need := range f.needs {
		name(need.Provider.Type, need.Provider.String())
	}
	for _, local := range slices.Sorted(maps.Keys(l.Names)) {
		name(local, l.Names[local])
	}
}

func (f *folder) expandCall(c lockCall, dir string) {
	pos := c.At.in(dir)
	call := callBlock{declaration: declaration{"module." + c.Name, pos}, name: c.Name, source: recordedText(c.Source, pos), version: recordedText(c.Version, pos), recorded: true}
	f.calls.put(call)
	if c.Source == "" {
		reason := "the source of " + call.address + " is computed, so the module lock cannot hold it"
		f.targets[call.address] = &target{gap: &Gap{Kind: NotEvaluated, Pos: pos, Reason: reason, Hint: "pass --online"}}
	} else if f.targets[call.address] = resolve(call, f.release, constantOnly); f.targets[call.address].fault != nil {
		f.faults = append(f.faults, *f.targets[call.address].fault)
	}
}

func recordedText(text string, pos token.Position) *expression {
	switch text {
	case "":
		return nil
	case computed:
		return &expression{text: "local.unrecorded", pos: pos} // which no recorded folder declares, so it is not known
	}
	return &expression{text: string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()), pos: pos}
}
