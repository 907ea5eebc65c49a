package component

import (
	"slices"
	"strings"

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
	if s.now.Probing() {
		return append(remarks, s.now.BusyLines(width)...)
	}
	return append(remarks, s.look.Summary(s.now.Report, s.now.Sketch, width)...)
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
	if s.offersPeer(step) {
		return slices.Concat(look.Wrap("", offerOfPeer(), width), []string{""}, lines)
	}
	for _, line := range slices.Concat(look.Wrap("", s.hint(step), width), s.givenLines(step, width)) {
		lines = append(lines, s.look.Faint(line))
	}
	return lines
}

func (s *StepList) resultLines(step survey.Outcome, width int) []string {
	var lines []string
	findings := step.Result.Findings
	summaryIsAFinding := len(findings) > 0 && findings[0].Summary == step.Summary
	switch {
	case step.Status == steps.Todo && step.Work != "":
		lines = look.Wrap(s.look.Bold(text.T("To do:"))+" ", text.T(step.Work), width)
		if len(findings) == 0 {
			lines = append(lines, look.Wrap(s.look.Mark(step.Status)+" ", lang.Sentence(step.Summary), width)...)
		}
	case !summaryIsAFinding:
		lines = look.Wrap(s.look.Mark(step.Status)+" ", lang.Sentence(step.Summary), width)
	}
	for _, finding := range findings {
		if finding.Status == steps.Todo {
			finding.Fix, finding.Evidence = "", nil // Enter is the fix, and the doctor has the evidence
		}
		lines = append(lines, s.look.Finding(finding, width, look.Voice{})...)
	}
	step.Details, step.ToPaste = slices.Concat(step.Details, step.ToPaste), nil // a box would cut them off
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

// givenLines reminds of the step's options that are set, since they hold for every run of it.
func (s *StepList) givenLines(step survey.Outcome, width int) []string {
	var flags []string
	for _, option := range step.Options {
		for _, answer := range s.now.Given[option.Name] {
			flags = append(flags, text.Clean("--"+option.Name+"="+answer.String()))
		}
	}
	if len(flags) == 0 {
		return nil
	}
	return look.Wrap("", text.F("Options: %s", strings.Join(flags, " ")), width)
}
