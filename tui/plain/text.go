package plain

import (
	"cmp"
	"fmt"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

// Text writes reports as lines.
type Text struct {
	Look  look.Look
	Width int
}

// Steps lists each step with its status. With details, each also explains itself.
func (t Text) Steps(overview survey.Overview, report survey.Report, details bool) []string {
	lines := []string{t.Look.Host(overview)}
	for _, step := range report.Steps {
		lead := fmt.Sprintf("%s %-9s %s ", t.Look.Mark(step.Status), step.Name, look.Pad(statusWord(step.Status), 7))
		lines = append(lines, look.Wrap(lead, step.Summary, t.Width)...)
		shown := step.Result
		if !details && len(step.Measurements) == 0 {
			shown = steps.Result{TookEffect: step.TookEffect}
		}
		lines = append(lines, indent(t.Look.Details(shown, t.Width-4))...)
	}
	if len(overview.Ports) > 0 {
		lines = append(lines, "")
	}
	for _, port := range overview.Ports {
		lines = append(lines, "  "+text.Clean(port.String()))
	}
	return slices.Concat(lines, t.unanswered(report), t.findings(report.Findings(), false), t.closing(overview, report))
}

// statusWord is in English the status's own spelling.
func statusWord(status steps.Status) string {
	words := map[steps.Status]string{
		steps.OK: text.T("ok"), steps.Skipped: text.T("skipped"), steps.Unknown: text.T("unknown"), steps.Warn: text.T("warn"),
		steps.Reboot: text.T("reboot"), steps.Blocked: text.T("blocked"), steps.Todo: text.T("todo"), steps.Failed: text.T("failed"),
	}
	return cmp.Or(words[status], string(status))
}

// Doctor shows each port's ladder, and then the causes.
func (t Text) Doctor(overview survey.Overview, report survey.Report) []string {
	lines := []string{t.Look.Host(overview)}
	for _, ladder := range report.Ladders() {
		lines = append(lines, "", text.Clean(text.F("%s: %s", ladder.Port, ladder.State)))
		for _, line := range t.Look.Ladder(ladder, t.Width-2, "") {
			lines = append(lines, "  "+line)
		}
	}
	findings := report.Findings()
	if !slices.ContainsFunc(findings, look.IsFault) {
		lines = append(append(lines, ""), t.Look.NoFault(report, t.Width)...)
	} else {
		lines = append(lines, t.unanswered(report)...)
	}
	return slices.Concat(lines, t.findings(findings, true), t.closing(overview, report))
}

func (t Text) unanswered(report survey.Report) []string {
	if lines := t.Look.Unread(report.Unanswered(), t.Width); len(lines) > 0 {
		return append([]string{""}, lines...)
	}
	return nil
}

func (t Text) findings(findings []steps.Finding, full bool) []string {
	if len(findings) == 0 {
		return nil
	}
	lines := []string{""}
	for _, finding := range findings {
		lines = append(lines, t.Look.Finding(finding, t.Width, look.Voice{Full: full, Printed: true})...)
	}
	return lines
}

func (t Text) closing(overview survey.Overview, report survey.Report) []string {
	closing := look.Closing(report)
	if overview.NeedsRoot && len(overview.Ports) > 0 {
		closing = append(closing,
			text.T("Without root, the flash and the fabric cannot be read and nothing can be changed. Run it with sudo for those."))
	}
	var lines []string
	for _, line := range closing {
		lines = append(lines, look.Wrap("", line, t.Width)...)
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{""}, lines...)
}

func indent(lines []string) []string {
	for i, line := range lines {
		lines[i] = "    " + line
	}
	return lines
}
