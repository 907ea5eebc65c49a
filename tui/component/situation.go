package component

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
)

// Phase is what the engine is doing.
type Phase int

// The phases. Looking is a survey, and Acting is a step's action.
const (
	Idle Phase = iota
	Looking
	Acting
)

// Situation is what is known about the hosts and the work. Components get a copy, and only read it.
type Situation struct {
	Report   survey.Report
	Overview survey.Overview
	// Outdated names the steps whose results date from before a change.
	Outdated map[string]bool
	Waits    []engine.Waiting
	Phase    Phase
	// Problem is why the last action stopped. It and the notices stay until the user moves on.
	Problem error
	Notices []string
	// Spinner is the spinner's present frame.
	Spinner string
	// HasOutput is true once the output pane has something to show.
	HasOutput bool
	// Commands are those of a plan that waits for approval. Running is true while one of a plan's changes is in hand.
	Commands []string
	Running  bool
}

// Current is the report without the results that may no longer hold.
func (s Situation) Current() survey.Report {
	report := s.Report
	report.Steps = slices.Clone(report.Steps)
	for i, step := range report.Steps {
		if s.Outdated[step.Name] {
			report.Steps[i] = survey.Outcome{Description: step.Description}
		}
	}
	return report
}

// probing reports that some step has no current result, so that there can be no verdict on the whole.
func (s Situation) probing() bool {
	return slices.ContainsFunc(s.Current().Steps, func(step survey.Outcome) bool { return step.Status == "" })
}

// WaitLines says what the probes wait for, if anything.
func (s Situation) WaitLines(width int) []string {
	var lines []string
	for _, wait := range s.Waits {
		lines = append(lines, look.Wrap(s.Spinner+" ", wait.String(), width)...)
	}
	return lines
}

// BusyLines is WaitLines, or else a sign of life.
func (s Situation) BusyLines(width int) []string {
	if len(s.Waits) == 0 {
		return []string{s.Spinner + " " + text.T("looking")}
	}
	return s.WaitLines(width)
}

// Remarks writes the notices, and why the last action stopped. Backing out is no problem.
func (s Situation) Remarks(l look.Look, width int) []string {
	var lines []string
	for _, notice := range s.Notices {
		lines = append(lines, look.Wrap("", notice, width)...)
	}
	switch {
	case s.Problem == nil || errors.Is(s.Problem, steps.ErrDeclined):
	case errors.Is(s.Problem, context.Canceled):
		lines = append(lines, text.T("Stopped."))
	default:
		lines = append(lines, errorLines(l, s.Problem, width)...)
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	return lines
}

func errorLines(l look.Look, err error, width int) []string {
	return look.Wrap(l.Mark(steps.Failed)+" ", lang.Sentence(text.Clean(err.Error())), width)
}
