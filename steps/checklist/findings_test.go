package checklist_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine/audit"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/unfinished"
	"ibwizard/steps/steptest"
)

var update = flag.Bool("update", false, "write docs/findings.md anew")

const findingsIntroduction = `# Findings

A finding names one cause. Its code is in the output of ` + "`status` and `doctor`" + `, and does not change between releases.

The severity given here is the usual one; a finding weighs more or less where the host shows that it does.
` + "`doctor`" + ` exits 1 on an ` + "`error`" + `. It lowers those marked * to ` + "`info`" + `,
	since they do not decide whether a port works.

<!-- Generated from each step's findings: go test ./steps/checklist -run FindingsPage -update -->
`

func findingsPage() string {
	var page strings.Builder
	page.WriteString(findingsIntroduction)
	cell := strings.NewReplacer("|", `\|`).Replace
	section := func(title string, kinds ...*steps.Kind) {
		fmt.Fprintf(&page, "\n## %s\n\n| Code | Severity | Symptom | Cause | Fix by hand |\n|---|---|---|---|---|\n", title)
		for _, k := range kinds {
			severity := string(k.Severity)
			if k.Aside {
				severity += "*"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s | %s |\n", k.Code, severity, cell(k.Symptom), cell(k.Cause), cell(k.ByHand))
		}
	}
	for _, step := range checklist.Steps() {
		d := step.Describe()
		section(fmt.Sprintf("%s (`%s`)", d.Title, d.Name), d.Findings...)
	}
	section("Any step", reboot.PowerCycleNeeded, unfinished.Kind)
	section("The whole fabric (`ibwizard fabric`)", audit.Kinds...)
	return page.String()
}

func TestFindingsPageMatchesTheCode(t *testing.T) {
	const file = root + "/docs/findings.md"
	if *update {
		if err := os.WriteFile(file, []byte(findingsPage()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if written, err := os.ReadFile(file); err != nil || string(written) != findingsPage() {
		t.Errorf("docs/findings.md is out of date (%v); run: go test ./steps/checklist -run FindingsPage -update", err)
	}
}

// Scripts rely on these. Codes may be added, and never renamed or moved.
var promisedCodes = map[string]string{
	"detect":    "no-card driver-not-bound driver-failed card-passed-through card-in-recovery pcie-limited",
	"packages":  "package-missing rdma-driver-not-loaded umad-not-loaded provider-missing",
	"mft":       "mft-missing mft-too-new kernel-lockdown",
	"firmware":  "firmware-outdated firmware-pending guid-blank",
	"linktype":  "link-type-pending link-type-mismatch link-type-unsupported port-disabled interface-down no-link link-slow link-errors",
	"opensm":    "sm-not-installed sm-stopped sm-wrong-port sm-failing sm-gone sm-not-at-boot",
	"ip":        "ip-not-persistent ip-subnet-overlap pkey-not-member",
	"bandwidth": "memlock-low test-port-blocked bandwidth-low",
}

func TestPromisedCodesStay(t *testing.T) {
	for name, codes := range promisedCodes {
		for code := range strings.FieldsSeq(codes) {
			if !slices.ContainsFunc(steptest.On(t).Step(name).Describe().Findings, func(k *steps.Kind) bool { return k.Code == code }) {
				t.Errorf("%s has lost %s", name, code)
			}
		}
	}
}

func TestEachKindIsCompleteAndHasItsOwnCode(t *testing.T) {
	kinds, seen := append([]*steps.Kind{reboot.PowerCycleNeeded, unfinished.Kind}, audit.Kinds...), map[string]bool{}
	for _, step := range checklist.Steps() {
		kinds = append(kinds, step.Describe().Findings...)
	}
	wellFormed := regexp.MustCompile(`^[a-z]+(-[a-z]+)+$`)
	for _, k := range kinds {
		if seen[k.Code] || !wellFormed.MatchString(k.Code) ||
			slices.Contains([]string{string(k.Severity), string(k.Status), k.Symptom, k.Cause, k.ByHand}, "") {
			t.Errorf("repeated or incomplete: %+v", k)
		}
		seen[k.Code] = true
	}
}

func TestStepsKeepTheirNumbers(t *testing.T) {
	for i, name := range strings.Fields("detect packages mft firmware linktype opensm ip bandwidth") {
		if got := steptest.On(t).Step(fmt.Sprint(i + 1)).Describe().Name; got != name {
			t.Errorf("step %d is %s, want %s", i+1, got, name)
		}
	}
}
