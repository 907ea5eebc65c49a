package checklist_test

import (
	"fmt"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// harvest finds the messages of the source. Some are constants in a call of exec/text. The others are stored in a field,
// a variable or a parameter first, so each of those whose value reaches such a call is a sink, and so is all that feeds one.
type harvest struct {
	*types.Info
	sinks map[string]bool
	// messages has where each was first seen.
	messages map[string]token.Pos
}

// placeOf names an object in its own package and in those that import it alike.
func placeOf(object types.Object) string {
	if _, isVariable := object.(*types.Var); !isVariable || object.Pkg() == nil {
		return ""
	}
	at := positions.Position(object.Pos())
	return fmt.Sprint(object.Pkg().Path(), path.Base(at.Filename), at.Line, object.Name())
}

var onlyAVerb = regexp.MustCompile(`^(%[svw])?$`)

// take notes all that an expression can be.
func (h *harvest) take(e ast.Expr) {
	if value := h.Types[e].Value; value != nil {
		if value.Kind() == constant.String && !onlyAVerb.MatchString(constant.StringVal(value)) && h.messages[constant.StringVal(value)] == 0 {
			h.messages[constant.StringVal(value)] = e.Pos()
		}
		return
	}
	switch e := e.(type) {
	case *ast.Ident:
		h.sinks[placeOf(h.Uses[e])] = true
	case *ast.SelectorExpr:
		h.take(e.Sel)
	case *ast.IndexExpr:
		h.take(e.X)
	case *ast.KeyValueExpr:
		h.take(e.Value)
	case *ast.CompositeLit:
		for _, element := range e.Elts {
			h.take(element)
		}
	case *ast.CallExpr:
		for i := 0; types.ExprString(e.Fun) == "cmp.Or" && i < len(e.Args); i++ {
			h.take(e.Args[i])
		}
	}
}

func (h *harvest) feed(into types.Object, value ast.Expr) {
	// Only the page of findings, which a test writes, shows a symptom.
	if into != nil && placeOf(into) != "" && (h.sinks[placeOf(into)] || into.Name() == "Symptom") {
		h.take(value)
	}
}

func (h *harvest) visit(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.CallExpr:
		h.visitCall(node)
	case *ast.AssignStmt:
		for i := 0; len(node.Lhs) == len(node.Rhs) && i < len(node.Lhs); i++ {
			h.feed(h.objectOf(node.Lhs[i]), node.Rhs[i])
		}
	case *ast.RangeStmt:
		h.feed(h.objectOf(node.Value), node.X)
	case *ast.ValueSpec:
		for i := 0; len(node.Names) == len(node.Values) && i < len(node.Names); i++ {
			h.feed(h.Defs[node.Names[i]], node.Values[i])
		}
	case *ast.CompositeLit:
		literal := h.TypeOf(node)
		if pointer, elided := literal.(*types.Pointer); elided {
			literal = pointer.Elem()
		}
		fields, isStruct := literal.Underlying().(*types.Struct)
		for i := 0; isStruct && i < len(node.Elts); i++ {
			if pair, keyed := node.Elts[i].(*ast.KeyValueExpr); keyed {
				h.feed(h.objectOf(pair.Key), pair.Value)
			} else {
				h.feed(fields.Field(i), node.Elts[i])
			}
		}
	}
	return true
}

func (h *harvest) objectOf(e ast.Expr) types.Object {
	if selector, qualified := e.(*ast.SelectorExpr); qualified {
		e = selector.Sel
	}
	if name, named := e.(*ast.Ident); named {
		return h.ObjectOf(name)
	}
	return nil
}

func (h *harvest) visitCall(call *ast.CallExpr) {
	callee := h.objectOf(call.Fun)
	signature, isFunction := h.TypeOf(call.Fun).Underlying().(*types.Signature)
	if !isFunction || h.Types[call.Fun].IsType() || callee == nil || callee.Pkg() == nil || !strings.HasPrefix(callee.Pkg().Path(), "ibwizard") {
		return
	}
	if _, isMethod := h.Selections[selectorOf(call.Fun)]; callee.Pkg().Name() == "text" && !isMethod {
		if index, has := map[string]int{"T": 0, "F": 0, "Error": 0, "Errorf": 0, "Plural": 1, "Define": 1}[callee.Name()]; has {
			h.take(call.Args[index])
		}
		return
	}
	if _, named := h.TypeOf(call.Fun).(*types.Named); named {
		if index, format := formatOf(signature); format != nil {
			h.take(call.Args[index])
		}
	}
	for i := range min(len(call.Args), signature.Params().Len()) {
		h.feed(signature.Params().At(i), call.Args[i])
	}
}

func selectorOf(e ast.Expr) *ast.SelectorExpr {
	selector, _ := e.(*ast.SelectorExpr)
	return selector
}

// messagesInSource lists them in the order of the source.
func messagesInSource(t *testing.T) (messages []string) {
	imports, packages := compiledPackages(t), map[string][]*ast.File{}
	for file, parsed := range sources(t) {
		if !within(file, rigs...) && !within(file, "fixtures/lab") {
			packages[path.Dir(file)] = append(packages[path.Dir(file)], parsed)
		}
	}
	h := &harvest{sinks: map[string]bool{}, messages: map[string]token.Pos{}, Info: &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{}, Defs: map[*ast.Ident]types.Object{}, Uses: map[*ast.Ident]types.Object{},
		Selections: map[*ast.SelectorExpr]*types.Selection{},
	}}
	for dir, parsed := range packages {
		if _, err := (&types.Config{Importer: imports}).Check(path.Join("ibwizard", dir), positions, parsed, h.Info); err != nil {
			t.Fatal(err)
		}
	}
	for known := -1; known < len(h.sinks); {
		known = len(h.sinks)
		for _, parsed := range packages {
			for _, file := range parsed {
				ast.Inspect(file, h.visit)
			}
		}
	}
	files := map[string]string{}
	for message, at := range h.messages {
		messages, files[message] = append(messages, message), positions.Position(at).Filename
	}
	slices.SortFunc(messages, func(a, b string) int {
		if files[a] != files[b] {
			return strings.Compare(files[a], files[b])
		}
		return int(h.messages[a] - h.messages[b])
	})
	return messages
}
