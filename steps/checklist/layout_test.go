package checklist_test

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// layers runs from the top down. A package may import its own layer and those below.
var layers = []string{"main.go", "tui", "steps", "probe", "exec"}

// rigs are packages for tests alone.
var rigs = []string{"steps/steptest", "exec/exectest", "probe/probetest"}

func top(name string) string { return strings.Split(name, "/")[0] }

// stepOf names the step that a package belongs to; it is empty for what steps share.
func stepOf(dir string) string {
	if !strings.HasPrefix(dir, "steps/") || within(dir, "steps/system", "steps/engine", "steps/checklist", "steps/steptest") {
		return ""
	}
	return strings.Split(dir, "/")[1]
}

// importRule forbids some imports. From is a folder, or main.go. A package of this module is given without the module's name.
type importRule struct {
	name    string
	forbids func(from, to string) bool
	// examples are files with an import that breaks this rule, and no other.
	examples map[string]string
}

var importRules = []importRule{
	{"imports run one way", func(from, to string) bool {
		rigsTerminal := from == "steps/steptest" && to == "tui/plain"
		below := slices.Index(layers, top(to))
		return below >= 0 && below < slices.Index(layers, top(from)) && !rigsTerminal
	}, map[string]string{
		"probe/a.go": "steps", "exec/a.go": "probe", "exec/bundle/a.go": "probe/fabric", "exec/exectest/a.go": "steps",
		"steps/engine/a.go": "tui/plain",
	}},
	{"fixtures know only exec", func(from, to string) bool {
		return within(from, "fixtures") && within(to, "tui", "steps", "probe")
	}, map[string]string{"fixtures/a.go": "probe"}},
	{"fixtures are for the demo and for tests", func(from, to string) bool {
		return within(to, "fixtures") && !within(from, "fixtures", "main.go", "steps/steptest")
	}, map[string]string{"tui/a.go": "fixtures", "exec/local/a.go": "fixtures/image"}},
	{"only tests import a rig", func(from, to string) bool {
		return within(to, rigs...) && !within(from, rigs...)
	}, map[string]string{"main.go": "steps/steptest", "probe/a.go": "probe/probetest", "fixtures/a.go": "exec/exectest/check"}},
	{"the contract imports nothing beneath it", func(from, to string) bool {
		return from == "steps" && strings.HasPrefix(to, "steps/")
	}, map[string]string{"steps/a.go": "steps/system", "steps/b.go": "steps/engine/survey"}},
	{"no step, and nothing in steps/system, knows the engine or the checklist", func(from, to string) bool {
		return (stepOf(from) != "" || within(from, "steps/system")) && within(to, "steps/engine", "steps/checklist")
	}, map[string]string{
		"steps/ip/a.go": "steps/engine", "steps/new/a.go": "steps/engine/guard", "steps/system/links/a.go": "steps/engine/reboot",
		"steps/system/a.go": "steps/checklist",
	}},
	{"only the checklist names a step", func(from, to string) bool {
		return stepOf(to) != "" && stepOf(to) != stepOf(from) && from != "steps/checklist"
	}, map[string]string{
		"steps/ip/a.go": "steps/opensm", "tui/a.go": "steps/ip", "steps/engine/a.go": "steps/bandwidth", "steps/system/a.go": "steps/packages",
	}},
	{"the fabric's packets know nothing of probe", func(from, to string) bool {
		return within(from, "probe/fabric") && within(to, "probe") && !within(to, "probe/fabric")
	}, map[string]string{"probe/fabric/a.go": "probe", "probe/fabric/b.go": "probe/topology"}},
	{"only exec/local and exec/peer start programs", func(from, to string) bool {
		return to == "os/exec" && !within(from, "exec/local", "exec/peer", "fixtures/lab")
	}, map[string]string{"steps/a.go": "os/exec", "exec/a.go": "os/exec", "exec/archive/a.go": "os/exec", "fixtures/a.go": "os/exec"}},
}

func brokenRules(file, imported string) (broken []string) {
	from := path.Dir(file)
	if from == "." {
		from = file
	}
	for _, rule := range importRules {
		if rule.forbids(from, strings.TrimPrefix(imported, "ibwizard/")) {
			broken = append(broken, rule.name)
		}
	}
	return broken
}

func TestImportsRunOneWay(t *testing.T) {
	for file, parsed := range sources(t) {
		if !within(file, layers...) && !within(file, "fixtures") {
			t.Errorf("%s belongs to no layer", file)
		}
		for _, spec := range parsed.Imports {
			for _, rule := range brokenRules(file, strings.Trim(spec.Path.Value, `"`)) {
				t.Errorf("%s imports %s, but %s", file, spec.Path.Value, rule)
			}
		}
	}
}

func TestEachImportRuleBites(t *testing.T) {
	for _, rule := range importRules {
		if len(rule.examples) == 0 {
			t.Errorf("%q has no example", rule.name)
		}
		for file, imported := range rule.examples {
			if imported != "os/exec" {
				imported = "ibwizard/" + imported
			}
			if broken := brokenRules(file, imported); !slices.Equal(broken, []string{rule.name}) {
				t.Errorf("%s with %s breaks %q, want %q", file, imported, broken, rule.name)
			}
		}
	}
}

func TestEveryPackageSaysItsJob(t *testing.T) {
	commented := map[string]bool{}
	for file, parsed := range sources(t) {
		dir, name, comment := path.Dir(file), parsed.Name.Name, parsed.Doc.Text()
		saysItsJob := strings.HasPrefix(comment, "Package "+name+" ") || (name == "main" && comment != "")
		commented[dir] = commented[dir] || saysItsJob
	}
	for dir, found := range commented {
		if !found {
			t.Errorf("%s has no package comment", dir)
		}
	}
}
