package checklist_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

const root = "../.."

// layers runs from the top down. A package may import its own layer and those below.
var layers = []string{"main.go", "tui", "steps", "probe", "exec"}

func top(file string) string { return strings.Split(file, "/")[0] }

// stepOf names the step that a package belongs to; it is empty for what steps share.
func stepOf(dir string) string {
	parts := strings.Split(dir, "/")
	if len(parts) < 2 || parts[0] != "steps" || parts[1] == "system" || parts[1] == "engine" || parts[1] == "checklist" {
		return ""
	}
	return parts[1]
}

func brokenRule(file, imported string) string {
	target, ours := strings.CutPrefix(imported, "ibwizard/")
	switch dir := path.Dir(file); {
	case imported == "os/exec" && top(file) != "exec" && !strings.HasPrefix(file, "fixtures/lab/"):
		return "only exec starts programs"
	case !ours:
	case top(file) == "fixtures":
		if top(target) != "fixtures" && top(target) != "exec" {
			return "fixtures know only exec"
		}
	case top(target) == "fixtures":
		if file != "main.go" {
			return "fixtures are for the demo and for tests"
		}
	case slices.Index(layers, top(target)) < slices.Index(layers, top(file)):
		return "imports run one way"
	case stepOf(target) != "" && stepOf(target) != stepOf(dir) && dir != "steps/checklist":
		return "only the checklist names a step"
	}
	return ""
}

func TestImportsRunOneWay(t *testing.T) {
	files := 0
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && file != "." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") {
			return err
		}
		files++
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join(root, file), nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		if !slices.Contains(layers, top(file)) && top(file) != "fixtures" {
			t.Errorf("%s belongs to no layer", file)
		}
		for _, spec := range parsed.Imports {
			if rule := brokenRule(file, strings.Trim(spec.Path.Value, `"`)); rule != "" {
				t.Errorf("%s imports %s, but %s", file, spec.Path.Value, rule)
			}
		}
		return nil
	})
	if err != nil || files == 0 {
		t.Fatalf("read %d files: %v", files, err)
	}
}

func TestEachImportRuleBites(t *testing.T) {
	for file, imported := range map[string]string{
		"probe/a.go": "ibwizard/steps", "steps/a.go": "os/exec", "steps/ip/a.go": "ibwizard/steps/opensm",
		"tui/a.go": "ibwizard/fixtures", "tui/b.go": "ibwizard/steps/ip", "fixtures/a.go": "ibwizard/probe",
	} {
		if brokenRule(file, imported) == "" {
			t.Errorf("%s may import %s", file, imported)
		}
	}
}
