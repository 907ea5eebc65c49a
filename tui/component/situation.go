package component

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/history"
	"ibwizard/steps/engine/recipes"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/watch"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
	"ibwizard/tui/picture"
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
	Sketch   survey.Sketch
	// Openings are the questions for the first page, and Told is what the user has said of the other end.
	Openings []engine.Opening
	Told     picture.Told
	// Given has the answers that came as flags, or under more options.
	Given  steps.Sheet
	Doctor bool
	// Prompt is the question that waits for an answer, if any.
	Prompt *Prompt
	// Traffic is fresh only while it is on show. History and Recipes are read when their pages open.
	Traffic []watch.Port
	History []history.Action
	Recipes []recipes.Recipe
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

// Probing reports that some step has no current result, so that there can be no verdict on the whole.
func (s Situation) Probing() bool {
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

// Picture draws the hosts and their cables.
func (s Situation) Picture(l look.Look, size Size) []string {
	drawing := picture.Picture{
		Look: l, Overview: s.Overview, Sketch: s.Sketch, Findings: s.Current().Findings(), Told: s.Told, Doctor: s.Doctor,
	}
	return drawing.Lines(size.Width, size.Height)
}

// LacksFarEnd reports a dead link whose other end is not known, and may well be the cause.
func (s Situation) LacksFarEnd(findings ...steps.Finding) bool {
	isDark := func(id probe.PortID) bool {
		return slices.ContainsFunc(s.Overview.Ports, func(port survey.PortLine) bool { return port.ID == id && !port.Linked })
	}
	mayBeHost := s.Told == picture.ToldNothing || s.Told == picture.ToldHost
	return s.Overview.Peer == "" && mayBeHost && slices.ContainsFunc(findings, func(f steps.Finding) bool {
		return f.Kind != nil && f.Kind.Rung == steps.RungCable && !f.Fixable() && slices.ContainsFunc(f.Ports, isDark)
	})
}

func offerOfPeer() string {
	return text.T("Is another host at the other end? Enter adds it, so that both ends are seen and set up.")
}
