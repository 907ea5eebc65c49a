package checklist_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine/audit"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/unfinished"
	"ibwizard/steps/steptest"
)

var update = flag.Bool("update", false, "write the pages of findings and the catalogues anew")

const findingsIntroduction = `# Findings

[中文](findings.zh.md)

A finding names one cause. Its code is in the output of ` + "`status` and `doctor`" + `, and does not change between releases.

The severity given here is the usual one; a finding weighs more or less where the host shows that it does.
` + "`doctor`" + ` exits 1 on an ` + "`error`" + `. It lowers those marked * to ` + "`info`" + `,
	since they do not decide whether a port works.

<!-- Generated from each step's findings: go test ./steps/checklist -run FindingsPage -update -->
`

const findingsIntroductionZH = `# 诊断结果

[English](findings.md)

每条诊断结果指出一个原因。它的代码出现在 ` + "`status` 和 `doctor`" + ` 的输出中，各版本之间保持不变。

表中是通常的严重程度，实际可能随主机的情况而升降。出现 ` + "`error` 时，`doctor`" + ` 的退出码为 1。
标有 * 的不影响端口能否工作，` + "`doctor` 会把它们降为 `info`" + `。译文由模型完成，尚未经母语读者校对。

<!-- Generated from each step's findings: go test ./steps/checklist -run FindingsPage -update -->
`

// findingsPages have the words that the program itself has no use for.
var findingsPages = []struct{ language, file, introduction, columns, anyStep, wholeFabric string }{
	{"en", "findings.md", findingsIntroduction, "Code | Severity | Symptom | Cause | Fix by hand", "Any step", "The whole fabric (`ibwizard fabric`)"},
	{"zh", "findings.zh.md", findingsIntroductionZH, "代码 | 严重程度 | 症状 | 原因 | 手动修复", "任意步骤", "整个 IB 网络 (`ibwizard fabric`)"},
}

func findingsPage(introduction, columns, anyStep, wholeFabric string) string {
	var page strings.Builder
	page.WriteString(introduction)
	cell := func(sentence string) string { return strings.ReplaceAll(text.T(sentence), "|", `\|`) }
	section := func(title string, kinds ...*steps.Kind) {
		fmt.Fprintf(&page, "\n## %s\n\n| %s |\n|---|---|---|---|---|\n", title, columns)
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
		section(fmt.Sprintf("%s (`%s`)", text.T(d.Title), d.Name), d.Findings...)
	}
	section(anyStep, reboot.PowerCycleNeeded, unfinished.Kind)
	section(wholeFabric, audit.Kinds...)
	return page.String()
}

func TestFindingsPageMatchesTheCode(t *testing.T) {
	for _, p := range findingsPages {
		restore := text.Speak(p.language)
		file, page := root+"/docs/"+p.file, findingsPage(p.introduction, p.columns, p.anyStep, p.wholeFabric)
		restore()
		if *update {
			if err := os.WriteFile(file, []byte(page), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if written, err := os.ReadFile(file); err != nil || string(written) != page {
			t.Errorf("docs/%s is out of date (%v); run: go test ./steps/checklist -run FindingsPage -update", p.file, err)
		}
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
