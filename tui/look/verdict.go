package look

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
)

// IsFault tells a fault from a finding that only informs.
func IsFault(finding steps.Finding) bool { return finding.Severity != steps.Info }

// NoFault is the doctor's verdict where it has found none. It is not "all is well" unless all could be read and tried.
func (l Look) NoFault(report survey.Report, width int) []string {
	unread, untried := report.Unread(), report.Untried()
	verdict := text.T("No fault was found.")
	switch {
	case len(unread) > 0:
		verdict = text.T("Not everything could be read, so there may be a fault:")
	case len(untried) > 0:
		verdict = text.T("No fault was found, but not everything could be tried:")
	}
	return slices.Concat(Wrap("", verdict, width), l.Unread(append(unread, untried...), width))
}

// Unread lists sentences on what could not be read.
func (l Look) Unread(sentences []string, width int) []string {
	var lines []string
	for _, sentence := range sentences {
		lines = append(lines, Wrap(l.Mark(steps.Unknown)+" ", sentence, width)...)
	}
	return lines
}

func (l Look) nothingLeft(report survey.Report, width int) []string {
	unread := report.Unread()
	switch {
	case len(unread) > 0:
	case slices.ContainsFunc(report.Steps, func(step survey.Outcome) bool { return step.Status == steps.Warn }):
		return nil
	case len(report.Measurements()) == 0:
		return Wrap("", text.T("Nothing is left to do, apart from the optional steps."), width)
	default:
		return []string{text.T("Nothing is left to do.")}
	}
	caveat := text.T("Not everything could be read, so there may be more to do:")
	return slices.Concat(Wrap("", caveat, width), l.Unread(unread, width))
}
