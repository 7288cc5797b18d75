package cli

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/lockaudit/lockaudit/internal/rules"
)

// TestDocsPinWhatIsPromised lists every name that a program may rely on. -update adds to the list, and never removes
// from it.
func TestDocsPinWhatIsPromised(t *testing.T) {
	promised := slices.Concat(commandNames(), exportedNames(t, "audit", "lockfile", "modules", "report", "selections"))
	for _, rule := range rules.All {
		promised = append(promised, fmt.Sprintf("rule %s %s", rule.Name, rule.Severity))
	}
	checkDoc(t, "../../testdata/promised.txt", func(old string) string {
		for line := range strings.Lines(old) {
			if !slices.Contains(promised, strings.TrimSpace(line)) {
				t.Fatalf("this is released, and has to keep working: %s", line)
			}
		}
		return strings.Join(slices.Sorted(slices.Values(promised)), "\n") + "\n"
	})
}

func commandNames() (names []string) {
	for _, cmd := range rootCommand().Commands() {
		names = append(names, "command "+cmd.Name())
		cmd.Flags().VisitAll(func(f *pflag.Flag) { names = append(names, "command "+cmd.Name()+" --"+f.Name) })
	}
	return names
}

func exportedNames(t *testing.T, packages ...string) (names []string) {
	for _, pkg := range packages {
		files, err := filepath.Glob(filepath.Join("../..", pkg, "*.go"))
		must(t, err)
		for _, name := range slices.DeleteFunc(files, func(name string) bool {
			return strings.HasSuffix(name, "_test.go")
		}) {
			file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
			must(t, err)
			ast.FileExports(file)
			ast.Inspect(file, func(node ast.Node) bool {
				for _, line := range declared(node) {
					names = append(names, "go "+pkg+"."+line)
				}
				_, isFunction := node.(*ast.FuncDecl)
				return !isFunction
			})
		}
	}
	return names
}

func declared(node ast.Node) (lines []string) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		name := node.Name.Name
		if node.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(node.Recv.List[0].Type), "*") + "." + name
		}
		if ast.IsExported(name) {
			lines = append(lines,
				fmt.Sprintf("%s(%s) (%s)", name, typesOf(node.Type.Params), typesOf(node.Type.Results)))
		}
	case *ast.ValueSpec:
		for _, name := range node.Names {
			lines = append(lines, name.Name)
		}
	case *ast.TypeSpec:
		fields, isStruct := node.Type.(*ast.StructType)
		if !isStruct {
			return []string{node.Name.Name + " " + types.ExprString(node.Type)}
		}
		lines = append(lines, node.Name.Name+" struct")
		for _, field := range fields.Fields.List {
			for _, name := range field.Names {
				lines = append(lines,
					fmt.Sprintf("%s.%s %s%s", node.Name.Name, name.Name, types.ExprString(field.Type), tagOf(field)))
			}
		}
	}
	return lines
}

func tagOf(field *ast.Field) string {
	if field.Tag == nil {
		return ""
	}
	return " " + strings.Trim(field.Tag.Value, "`")
}

func typesOf(list *ast.FieldList) string {
	var words []string
	if list != nil {
		for _, field := range list.List {
			words = append(words, slices.Repeat([]string{types.ExprString(field.Type)}, max(len(field.Names), 1))...)
		}
	}
	return strings.Join(words, ", ")
}
