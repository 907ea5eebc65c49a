package tui

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

// outdate withdraws every step's result from the screen, until that step has been probed again.
func (m *model) outdate() {
	for _, step := range m.report.Steps {
		m.outdated[step.Name] = true
	}
}

// current is the report without the results that may no longer hold.
func (m *model) current() survey.Report {
	report := m.report
	report.Steps = slices.Clone(report.Steps)
	for i, step := range report.Steps {
		if m.outdated[step.Name] {
			report.Steps[i] = survey.Outcome{Description: step.Description}
		}
	}
	return report
}

// probing reports that some step has no current result, so that there can be no verdict on the whole.
func (m *model) probing() bool {
	return slices.ContainsFunc(m.current().Steps, func(step survey.Outcome) bool { return step.Status == "" })
}

// looking says what the probes wait for, if anything.
func (m *model) looking(width int) []string {
	if len(m.waits) == 0 {
		return []string{text.F("%s looking", m.spinner.View())}
	}
	var lines []string
	for _, wait := range m.waits {
		lines = append(lines, look.Wrap(m.spinner.View()+" ", wait.String(), width)...)
	}
	return lines
}

func (m *model) noteWait(wait engine.Waiting) {
	if !wait.Over {
		m.waits = append(m.waits, wait)
	} else if i := slices.Index(m.waits, engine.Waiting{For: wait.For}); i >= 0 {
		m.waits = slices.Delete(m.waits, i, i+1)
	}
}
