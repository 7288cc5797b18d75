package cli

import (
	"context"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/plumbing/systemtest"
	"github.com/lockaudit/lockaudit/internal/rules"
)

// TestDocsPinWhatIsPromised lists every name that the docs show, and that a program may therefore rely on.
// -update adds to the list, and never removes from it.
func TestDocsPinWhatIsPromised(t *testing.T) {
	promised := slices.Concat(commandNames(), goNames(t))
	for _, rule := range rules.All {
		promised = append(promised, fmt.Sprintf("rule %s %s", rule.Name, rule.Severity))
	}
	slices.Sort(promised)
	checkDoc(t, "../../testdata/promised.txt", func(old string) string {
		for line := range strings.Lines(old) {
			if !slices.Contains(promised, strings.TrimSpace(line)) {
				t.Fatalf("this is released, and has to keep working: %s", line)
			}
		}
		return strings.Join(slices.Compact(promised), "\n") + "\n"
	})
}

func commandNames() (names []string) {
	for _, cmd := range RootCommand().Commands() {
		names = append(names, "command "+cmd.Name())
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "command "+cmd.Name()+" --"+f.Name) })
	}
	return names
}

var (
	passageEnd    = regexp.MustCompile(`\n\n|\|\n`) // of a paragraph, a block of code or a row of a table
	codeOnPage    = regexp.MustCompile("(?s)```.*?```|`.*?`")
	qualifiedName = regexp.MustCompile(`\b(audit|lockfile|modules|report|selections)\.([A-Z]\w*)`)
	bareName      = regexp.MustCompile(`\b[A-Z]\w*`)
)

// goNames describes the Go names that docs/reference/go.md shows.
func goNames(t *testing.T) (lines []string) {
	page, err := os.ReadFile("../../docs/reference/go.md")
	must(t, err)
	systemtest.NeedPrograms(t, "go")
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(importPath string) (io.ReadCloser, error) {
		return openExportData(t.Context(), importPath)
	})
	load := func(name string) *types.Package {
		pkg, err := packages.Import("github.com/lockaudit/lockaudit/" + name)
		must(t, err)
		return pkg
	}
	for _, passage := range passageEnd.Split(string(page), -1) {
		code := strings.Join(codeOnPage.FindAllString(passage, -1), " ")
		members := bareName.FindAllString(qualifiedName.ReplaceAllString(code, ""), -1)
		for _, match := range qualifiedName.FindAllStringSubmatch(code, -1) {
			object := load(match[1]).Scope().Lookup(match[2])
			if object == nil {
				t.Fatalf("docs/reference/go.md shows %s, which does not exist", match[0])
			}
			lines = append(lines, describe(object, members)...)
		}
	}
	return append(lines, jsonFields(load("report"))...)
}

// describe returns a line for an object. For a type, it adds a line for each of members that is its field or method.
func describe(object types.Object, members []string) []string {
	pkg := object.Pkg()
	name := "go " + pkg.Name() + "." + object.Name()
	if _, isType := object.(*types.TypeName); !isType {
		return []string{name + " " + publicType(pkg, object.Type())}
	}
	lines := []string{name}
	for _, member := range members {
		if found, _, _ := types.LookupFieldOrMethod(object.Type(), true, pkg, member); found != nil {
			lines = append(lines, name+"."+member+" "+publicType(pkg, found.Type()))
		}
	}
	return lines
}

// jsonFields returns a line for each field of a package's structs that has a name in JSON.
func jsonFields(pkg *types.Package) (lines []string) {
	for _, name := range pkg.Scope().Names() {
		fields, isStruct := pkg.Scope().Lookup(name).Type().Underlying().(*types.Struct)
		if !isStruct || !token.IsExported(name) {
			continue
		}
		for i := range fields.NumFields() {
			field, tag := fields.Field(i), fields.Tag(i)
			if strings.HasPrefix(tag, "json:") && tag != `json:"-"` {
				line := fmt.Sprintf("go %s.%s.%s %s", pkg.Name(), name, field.Name(), publicType(pkg, field.Type()))
				lines = append(lines, line+" "+tag)
			}
		}
	}
	return lines
}

// originalEnv is the environment from before TestMain moves the cache folder, and Go's build cache with it.
var originalEnv = os.Environ()

// openExportData returns what the compiler records of a package's names.
func openExportData(ctx context.Context, importPath string) (io.ReadCloser, error) {
	list := exec.CommandContext(ctx, "go", "list", "-export", "-f", "{{.Export}}", importPath)
	list.Env = originalEnv
	name, err := list.Output()
	if err != nil {
		return nil, err
	}
	return os.Open(strings.TrimSpace(string(name)))
}

var parameterName = regexp.MustCompile(`([(]|, )\w+ `)

// publicType spells a type as a user of pkg would: with pkg's aliases for internal types, and no names of parameters.
func publicType(pkg *types.Package, typ types.Type) string {
	spelled := types.TypeString(typ, (*types.Package).Name)
	for _, name := range pkg.Scope().Names() {
		if alias, ok := pkg.Scope().Lookup(name).Type().(*types.Alias); ok && alias.Obj().Exported() {
			internal := regexp.QuoteMeta(types.TypeString(alias.Rhs(), (*types.Package).Name))
			spelled = regexp.MustCompile(internal+`\b`).ReplaceAllString(spelled, pkg.Name()+"."+name)
		}
	}
	return parameterName.ReplaceAllString(spelled, "$1")
}
