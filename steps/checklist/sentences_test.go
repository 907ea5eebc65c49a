package checklist_test

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// joinsData names the files that may join words to a variable, since what they make is the same in every language.
var joinsData = []string{
	// Shell lines.
	"exec/op.go", "exec/pair.go", "exec/together.go", "exec/peer/ssh.go", "steps/system/services/systemd.go",
	"tui/look/report.go",
	// Configuration files.
	"steps/engine/answers/format.go", "steps/system/services/boottask.go", "steps/system/networks/ifcfg.go",
	"steps/system/networks/ifupdown.go", "steps/system/networks/manager.go", "steps/system/networks/netplan.go",
	"steps/system/networks/ifupdown_inplace.go", "steps/system/networks/ifupdown_files.go",
	// The version, which a peer compares.
	"tui/cli/app.go",
	// Keys, stored values, and the pattern of a tool's prompt.
	"exec/bundle/replay.go", "exec/bundle/replay_files.go", "steps/bandwidth/perftest.go", "steps/bandwidth/twins.go",
	"steps/firmware/undo.go", "steps/firmware/burn.go",
}

// The faults that a sentence can have.
const (
	plainError     = "an error that bypasses exec/text"
	variableFormat = "a format that is not a constant"
	gluedProse     = "words joined to a variable; use text.F, or for a file's content fmt.Sprintf"
)

// prose matches a word beside a space.
var prose = regexp.MustCompile(`\pL{2} | \pL{2}`)

// compiledPackages imports from the build cache, which is much faster than from source.
func compiledPackages(t *testing.T) types.Importer {
	t.Helper()
	list := exec.Command("go", "list", "-export", "-deps", "-f", "{{.ImportPath}} {{.Export}}", "./...")
	list.Dir, list.Stderr = root, os.Stderr
	listed, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	exports := map[string]string{}
	for line := range strings.Lines(string(listed)) {
		name, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		exports[name] = file
	}
	return importer.ForCompiler(positions, "gc", func(name string) (io.ReadCloser, error) { return os.Open(exports[name]) })
}

// proofreader finds the sentences of one package that a catalogue could not translate.
type proofreader struct {
	*types.Info
	// forwarded are the format parameters of functions such as Refuse, whose callers are checked in their turn.
	forwarded map[types.Object]bool
	report    func(at ast.Node, fault string)
}

func proofread(t *testing.T, imports types.Importer, dir string, files []*ast.File, report func(ast.Node, string)) {
	t.Helper()
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{}}
	if _, err := (&types.Config{Importer: imports}).Check("ibwizard/"+dir, positions, files, info); err != nil {
		t.Fatal(err)
	}
	p := proofreader{info, map[types.Object]bool{}, report}
	for _, file := range files {
		ast.Inspect(file, p.visit)
	}
}

func (p proofreader) visit(node ast.Node) (descend bool) {
	switch node := node.(type) {
	case *ast.FuncDecl:
		p.forward(p.TypeOf(node.Name))
	case *ast.FuncLit:
		p.forward(p.TypeOf(node))
	case *ast.CallExpr:
		callee := p.callee(node)
		if callee == types.Universe.Lookup("panic") {
			return false // its words are for a programmer
		}
		p.checkCall(node, callee)
	case *ast.BinaryExpr:
		if node.Op == token.ADD && !p.isConstant(node) && (p.isProse(node.X) || p.isProse(node.Y)) {
			p.report(node, gluedProse)
		}
	case *ast.AssignStmt:
		if node.Tok == token.ADD_ASSIGN && p.isProse(node.Rhs[0]) {
			p.report(node, gluedProse)
		}
	}
	return true
}

// formatOf finds the format of a function whose parameters end as Printf's do.
func formatOf(function types.Type) (index int, format *types.Var) {
	signature, _ := function.(*types.Signature)
	if signature == nil || !signature.Variadic() || signature.Params().Len() < 2 {
		return 0, nil
	}
	index = signature.Params().Len() - 2
	format, rest := signature.Params().At(index), signature.Params().At(index+1)
	if format.Type().String() != "string" || rest.Type().String() != "[]any" {
		return 0, nil
	}
	return index, format
}

func (p proofreader) forward(function types.Type) {
	if _, format := formatOf(function); format != nil {
		p.forwarded[format] = true
	}
}

func (p proofreader) callee(call *ast.CallExpr) types.Object {
	name, _ := call.Fun.(*ast.Ident)
	if selector, qualified := call.Fun.(*ast.SelectorExpr); qualified {
		name = selector.Sel
	}
	return p.Uses[name]
}

func (p proofreader) checkCall(call *ast.CallExpr, callee types.Object) {
	if callee == nil || callee.Pkg() == nil {
		return
	}
	var formats []ast.Expr
	switch name := callee.Pkg().Path() + "." + callee.Name(); name {
	case "errors.New", "fmt.Errorf":
		p.report(call, plainError)
	case "ibwizard/exec/text.Error", "ibwizard/exec/text.Plural", "ibwizard/exec/text.Define":
		formats = call.Args
	default:
		if index, format := formatOf(p.TypeOf(call.Fun)); format != nil && strings.HasPrefix(name, "ibwizard/") {
			formats = call.Args[index : index+1]
		}
	}
	for _, format := range formats {
		if name, _ := format.(*ast.Ident); !p.isConstant(format) && !p.forwarded[p.Uses[name]] {
			p.report(format, variableFormat)
		}
	}
}

func (p proofreader) isConstant(e ast.Expr) bool { return p.Types[e].Value != nil }

func (p proofreader) isProse(e ast.Expr) bool {
	value := p.Types[e].Value
	return value != nil && value.Kind() == constant.String && prose.MatchString(constant.StringVal(value))
}

func TestSentencesAreWhole(t *testing.T) {
	imports, packages := compiledPackages(t), map[string][]*ast.File{}
	for file, parsed := range sources(t) {
		if within(file, "exec", "probe", "steps", "tui") && !within(file, "exec/text") && !within(file, rigs...) {
			packages[path.Dir(file)] = append(packages[path.Dir(file)], parsed)
		}
	}
	for dir, files := range packages {
		proofread(t, imports, dir, files, func(at ast.Node, fault string) {
			where := positions.Position(at.Pos())
			file := strings.TrimPrefix(where.Filename, root+"/")
			if excused := fault == gluedProse && slices.Contains(joinsData, file); !excused {
				t.Errorf("%s:%d: %s", file, where.Line, fault)
			}
		})
	}
}

func TestEachSentenceRuleBites(t *testing.T) {
	const program = `package sample
import ("errors"; "fmt"; "ibwizard/exec/text"; "ibwizard/steps")
var _, _, _, _ = errors.New, fmt.Sprint, text.F, steps.Refuse
func sample(name string, result *steps.Result) { %s }`
	imports := compiledPackages(t)
	for statement, want := range map[string]string{
		`_ = errors.New("no card")`:                    plainError,
		`_ = fmt.Errorf("no card %s", name)`:           plainError,
		`_ = text.F(name)`:                             variableFormat,
		`_ = text.Error(name)`:                         variableFormat,
		`_ = steps.Refuse("code", name)`:               variableFormat,
		`result.Detail(name+":%d", 1)`:                 variableFormat,
		`_ = func(format string) { text.F(format) }`:   variableFormat,
		`_ = "there is no " + name`:                    gluedProse,
		`name += " is down"`:                           gluedProse,
		`_ = text.F("a long "+"sentence on %s", name)`: "",
		`_ = "/sys/class/net/" + name`:                 "",

		`_ = func(format string, args ...any) { result.Detail(format, args...) }`: "",
	} {
		file, err := parser.ParseFile(positions, "sample.go", fmt.Sprintf(program, statement), 0)
		if err != nil {
			t.Fatal(err)
		}
		var got string
		proofread(t, imports, "sample", []*ast.File{file}, func(_ ast.Node, fault string) { got += fault })
		if got != want {
			t.Errorf("%s has the fault %q, want %q", statement, got, want)
		}
	}
}
