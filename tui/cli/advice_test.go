package cli_test

import (
	"regexp"
	"strings"
	"testing"

	"ibwizard/fixtures"
)

var (
	placeholder    = regexp.MustCompile(`\b(HOST|N|ADDRESS|INTERFACE|DEVICE|PORT|FILE)\b`)
	advisedCommand = regexp.MustCompile("`ibwizard ([^`]+)`")
)

func TestAdviceNamesRealThingsAndItsCommandsRun(t *testing.T) {
	t.Parallel()
	commands := 0
	for _, demo := range fixtures.Demos {
		for _, look := range []string{"status", "doctor"} {
			for _, f := range run(t, demo.New(), look, "--json").document().Findings {
				if placeholder.MatchString(f.Fix) {
					t.Errorf("%s, %s: a placeholder in %q", demo.Name, f.Code, f.Fix)
				}
				for _, match := range advisedCommand.FindAllStringSubmatch(f.Fix, -1) {
					commands++
					if r := run(t, demo.New(), confirmed(strings.Fields(match[1]))...); r.exit == 2 {
						t.Errorf("%s, %s: %s is refused:\n%s%s", demo.Name, f.Code, match[0], r.out, r.err)
					}
				}
			}
		}
	}
	if commands == 0 {
		t.Fatal("no advice held a command")
	}
}

func confirmed(args []string) []string {
	if args[0] == "status" || strings.Join(args, " ") == "doctor" {
		return args
	}
	return append(args, "--yes")
}
