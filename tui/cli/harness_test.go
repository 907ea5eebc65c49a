package cli_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/checklist"
	"ibwizard/tui/cli"
)

type result struct {
	t        testing.TB
	exit     int
	out, err string
}

// typing runs a command line with some input piped to it.
func typing(t testing.TB, machine exec.Machine, input string, args ...string) result {
	var out, err strings.Builder
	app := &cli.App{
		Version: "1.2.3", Steps: checklist.Steps(), Machine: machine,
		In: strings.NewReader(input), Out: &out, Err: &err, Getenv: func(string) string { return "" },
	}
	for _, demo := range fixtures.Demos {
		app.Demos = append(app.Demos, cli.Demo{
			Name: demo.Name, Description: demo.Description, New: func() exec.Machine { return demo.New() },
		})
	}
	exit := app.Run(t.Context(), append([]string{}, args...))
	return result{t, exit, out.String(), err.String()}
}

func run(t testing.TB, machine exec.Machine, args ...string) result {
	return typing(t, machine, "", args...)
}

func (r result) exits(code int) result {
	r.t.Helper()
	if r.exit != code {
		r.t.Fatalf("exit %d, want %d:\n%s%s", r.exit, code, r.out, r.err)
	}
	return r
}

func (r result) says(parts ...string) result {
	r.t.Helper()
	for _, part := range parts {
		if !strings.Contains(r.out+r.err, part) {
			r.t.Fatalf("no %q in:\n%s%s", part, r.out, r.err)
		}
	}
	return r
}

// document is read as a script would read it, without the product's own types.
type document struct {
	Changed bool
	Error   *struct{ Code string }
	Cards   []struct {
		VirtualFunctions int `json:"virtual_functions"`
		Ports            []struct{ ID, State string }
	}
	Steps []struct {
		Name, Status string
		Plan         []string
	}
	Findings []finding
}

type finding struct{ Code, Severity, Step, Card, Port, Summary, Fix string }

func (r result) document() (d document) {
	r.t.Helper()
	if err := json.Unmarshal([]byte(r.out), &d); err != nil {
		r.t.Fatalf("the output is not one JSON document: %v\n%s%s", err, r.out, r.err)
	}
	return d
}

func (d document) faults() []finding {
	return slices.DeleteFunc(slices.Clone(d.Findings), func(f finding) bool { return f.Severity == "info" })
}

func eachDemo(t *testing.T, test func(*testing.T, *fixtures.Host)) {
	t.Parallel()
	for _, demo := range fixtures.Demos {
		t.Run(demo.Name, func(t *testing.T) {
			t.Parallel()
			test(t, demo.New())
		})
	}
}
