// Package walk is the wizard's way through the steps: where it starts, where it stops and how it ends.
// The screen and the plain lines both follow it, and it draws nothing.
package walk

import (
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
)

// Walk remembers which steps the user has dealt with. A position is an index into a report's steps,
// and the one after the last is the summary.
type Walk struct{ passed, skipped map[string]bool }

// New begins a walk.
func New() *Walk { return &Walk{passed: map[string]bool{}, skipped: map[string]bool{}} }

// Start is the position at which the work goes on.
func (*Walk) Start(report survey.Report) int { return report.Start() }

// After is the next position to stop at.
func (w *Walk) After(report survey.Report, position int) int {
	for next := position + 1; next < len(report.Steps); next++ {
		if w.stopsAt(report, report.Steps[next]) {
			return next
		}
	}
	return len(report.Steps)
}

func (w *Walk) stopsAt(report survey.Report, step survey.Outcome) bool {
	dealtWith := w.skipped[step.Name] || (w.passed[step.Name] && !step.Status.Open())
	return report.Calls(step) && !dealtWith
}

// Pass notes a step that has run. The walk stops there again only if it has work to do again.
func (w *Walk) Pass(step survey.Outcome) { w.passed[step.Name] = true }

// Skip notes a step that the user does not want. The walk never stops there again.
func (w *Walk) Skip(step survey.Outcome) { w.skipped[step.Name] = true }

// Skipped reports whether Skip was called for a step.
func (w *Walk) Skipped(step survey.Outcome) bool { return w.skipped[step.Name] }

// WorthReading reports a result that the user should see before the walk goes on.
func WorthReading(step survey.Outcome) bool {
	onlyListsSettings := len(step.Settings) > 0 && step.Status == steps.Skipped
	return len(step.Measurements) > 0 || onlyListsSettings || step.Status == steps.Warn || step.Reports
}
