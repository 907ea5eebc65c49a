package checklist_test

import (
	"fmt"
	"os"
	osexec "os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/exectest/check"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/tui/plain"
)

// findingsInTree runs the doctor on one of other people's trees, which are not part of the repository.
func findingsInTree(t *testing.T, name string) []steps.Finding {
	t.Helper()
	archive, root := filepath.Join("../../../shared/field", name+".tar.gz"), t.TempDir()
	if _, err := os.Stat(archive); err != nil {
		t.Skip("there is no material from the field")
	}
	check.Must(t, osexec.CommandContext(t.Context(), "tar", "-xzf", archive, "-C", root).Run())
	folder, err := bundle.OpenFolder(filepath.Join(root, filepath.Base(name)))
	check.Must(t, err)
	config := engine.Config{Steps: checklist.Steps(), Doctor: true, UI: &plain.UI{Out: new(strings.Builder)}}
	e, err := engine.Open(t.Context(), config, []exec.Machine{folder}, nil)
	check.Must(t, err)
	return e.FirstSurvey(t.Context()).Findings()
}

func TestHealthyTreesRaiseNoAlarm(t *testing.T) {
	for _, name := range []string{"sysfs/hwloc-cx3-fdr", "sysfs/node_exporter", "sysfs/procfs",
		"captures/gpud-h100", "hosts/roce-packet-loss"} {
		for _, finding := range findingsInTree(t, name) {
			if finding.Severity != steps.Info {
				t.Errorf("%s: %s: %s", name, finding.Kind.Code, finding.Summary)
			}
		}
	}
}

func TestActivePortsFromPublicReportsAreJudged(t *testing.T) {
	for name, want := range map[string][2]string{
		"bond-member-down":   {"warning bond-member-down", "ens1f1np1"},
		"roce-packet-loss":   {"info roce-retransmits", "flow control"},
		"bluefield-late-arm": {"error driver-failed", "Arm"},
	} {
		var got []string
		for _, finding := range findingsInTree(t, "hosts/"+name) {
			got = append(got, fmt.Sprintf("%s %s: %s %s", finding.Severity, finding.Kind.Code, finding.Summary, finding.Fix))
		}
		if !slices.ContainsFunc(got, func(line string) bool {
			return strings.HasPrefix(line, want[0]) && strings.Contains(line, want[1])
		}) {
			t.Errorf("%s: want %q, got %q", name, want, got)
		}
	}
}
