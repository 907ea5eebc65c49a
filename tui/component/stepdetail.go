package component

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
)

// Detail implements Board.
func (s *StepList) Detail(width int) Content {
	step, isStep := s.selected()
	if !isStep {
		return Content{Title: text.T("Summary"), Lines: s.summaryLines(width)}
	}
	return Content{Title: text.T(step.Title), Lines: s.stepLines(step, width)}
}

func (s *StepList) summaryLines(width int) []string {
	remarks := s.now.Remarks(s.look, width)
	if s.now.probing() {
		return append(remarks, s.now.BusyLines(width)...)
	}
	return append(remarks, s.look.Summary(s.now.Report, width)...)
}

func (s *StepList) stepLines(step survey.Outcome, width int) []string {
	if step.Status == "" || s.now.Outdated[step.Name] {
		return slices.Concat(look.Wrap("", text.T(step.Purpose), width), []string{""}, s.now.BusyLines(width))
	}
	now := s.now
	if now.Problem != nil && text.Clean(now.Problem.Error()) == step.Summary {
		now.Problem = nil // the summary below says it
	}
	lines := slices.Concat(now.Remarks(s.look, width), s.resultLines(step, width), now.WaitLines(width), []string{""})
	for _, line := range look.Wrap("", s.hint(step), width) {
		lines = append(lines, s.look.Faint(line))
	}
	return lines
}

func (s *StepList) resultLines(step survey.Outcome, width int) []string {
	var lines []string
	findings := step.Result.Findings
	summaryIsAFinding := len(findings) > 0 && findings[0].Summary == step.Summary
	if !summaryIsAFinding {
		lines = look.Wrap(s.look.Mark(step.Status)+" ", lang.Sentence(step.Summary), width)
	}
	for _, finding := range findings {
		if finding.Status == steps.Todo {
			finding.Fix = "" // Enter is the fix
		}
		lines = append(lines, s.look.Finding(finding, width, false)...)
	}
	if details := s.look.Details(step.Result, width); len(details) > 0 {
		lines = slices.Concat(lines, []string{""}, details)
	}
	return lines
}

func (s *StepList) hint(step survey.Outcome) string {
	switch blocker := s.index(step.WaitsFor); {
	case s.now.Overview.NeedsRoot && step.Status == steps.Todo:
		return text.T("Enter shows the plan. To run it, start ibwizard with sudo.")
	case blocker >= 0 && step.Status == steps.Blocked:
		return text.F("This waits for the step %s.", text.T(s.checklist[blocker].Title))
	case step.Status == steps.Failed:
		return text.T("Enter tries again. Tab shows the whole output.")
	case s.reading == step.Name:
		return text.T("Enter goes on.")
	}
	return text.T(step.Purpose)
}
